package providertest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/money"
)

type answer struct {
	Status    string          `json:"status"`
	Reference string          `json:"reference,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Data      document.Object `json:"data,omitempty"`
}

// account is all that happened to one order.
type account struct {
	calls     []Call
	answers   map[string]answer
	effects   []call.Operation
	overruled bool
	// parts has the references of the refunds and notifications after checkout that took effect.
	parts []string
	// charged and refunded are in minor units.
	charged, refunded int64
}

// follows has, for each effect, the one that must stand when it happens.
var follows = map[call.Operation]call.Operation{call.Refund: call.Charge, call.Cancel: call.Book}

func (s *Server) arrive(c Call) Behaviour {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.accounts[c.OrderID]
	if a == nil {
		a = &account{answers: map[string]answer{}}
		s.accounts[c.OrderID] = a
	}
	if i := slices.IndexFunc(a.calls, func(earlier Call) bool { return earlier.Key == c.Key }); i >= 0 && a.calls[i].Body != c.Body {
		s.t.Errorf("the key %s came with two bodies:\n%s\n%s", c.Key, a.calls[i].Body, c.Body)
	}
	if c.Operation == Void {
		s.require("void", c)
	}
	a.calls, s.requests = append(a.calls, c), s.requests+1
	return s.script(c)
}

// act has an effect once for each key, and fails the test if that breaks a promise.
func (s *Server) act(c Call, behaviour Behaviour) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.accounts[c.OrderID]
	earlier, known := a.answers[c.Key]
	if !known && (behaviour == Refuse || c.Operation == Void) {
		earlier, known = answer{Status: "refused", Reason: RefusalReason}, true
		a.answers[c.Key] = earlier
	}
	if c.Operation == Void && earlier.Status == "refused" {
		return answer{Status: "voided"}
	} else if known {
		return earlier
	}
	if c.Operation == Do(c.Step) {
		return a.doStep(c, behaviour)
	}
	effect, part := c.Operation, cmp.Or(c.RefundID, c.PartID)
	if c.RefundID != "" {
		effect = RefundPart
	}
	done := answer{Status: "ok", Reference: reference(effect, cmp.Or(part, c.OrderID))}
	if slices.Contains(a.parts, done.Reference) || (part == "" && a.has(effect)) {
		s.t.Errorf("order %s had a second %s, under the key %s", c.OrderID, effect, c.Key)
	}
	s.checkSequence(a, c)
	s.move(a, c)
	if part != "" {
		a.parts = append(a.parts, done.Reference)
	}
	a.effects, a.answers[c.Key] = append(a.effects, effect), done
	return done
}

func (a *account) has(effect call.Operation) bool { return slices.Contains(a.effects, effect) }

// checkSequence fails the test if the order's effects so far do not allow the call's.
func (s *Server) checkSequence(a *account, c Call) {
	paid := c.Amount == "0.00" || (a.has(call.Charge) && !a.has(call.Refund))
	shipmentStands := a.has(call.Book) && !a.has(call.Cancel)
	switch action, isUndo := follows[c.Operation]; {
	case isUndo && (!a.has(action) || c.Reference != reference(action, c.OrderID) && !a.overruled):
		s.t.Errorf("order %s had a %s of %q, after only %v", c.OrderID, c.Operation, c.Reference, a.effects)
	case a.overruled:
	case c.Operation == call.Book && !paid && !s.paidElsewhere(c.OrderID):
		s.t.Errorf("order %s was shipped unpaid, after %v", c.OrderID, a.effects)
	case c.Operation == call.Refund && c.RefundID == "" && shipmentStands:
		s.t.Errorf("order %s was refunded while its shipment stands", c.OrderID)
	}
}

// move books the money of a call, and fails the test if more goes back than was taken.
func (s *Server) move(a *account, c Call) {
	amount, _ := money.Parse(c.Amount.String()) // A notification has none.
	switch c.Operation {
	case call.Charge:
		a.charged += amount.Units
	case call.Refund:
		if amount.Units < a.charged {
			s.require("partial-refund", c)
		}
		if a.refunded += amount.Units; a.refunded > a.charged {
			s.t.Errorf("order %s had %d minor units refunded, of %d charged", c.OrderID, a.refunded, a.charged)
		}
	}
}

// Net is what was charged for an order less what was refunded, in minor units.
func (s *Server) Net(orderID string) int64 {
	a := s.account(orderID)
	return a.charged - a.refunded
}

// doStep counts a step as having an effect from the moment that it takes the order on.
func (a *account) doStep(c Call, behaviour Behaviour) answer {
	if !slices.Contains(a.effects, c.Operation) {
		a.effects = append(a.effects, c.Operation)
	}
	result := answer{Status: "pending", Reference: reference(c.Operation, c.OrderID)}
	if behaviour != Pend {
		result.Status, result.Data = "ok", document.Object(`{"from":"`+c.Step+`"}`)
		a.answers[c.Key] = result
	}
	return result
}

// Overruled says that a person's word has taken the place of the provider's for an order that it has had
// a call about. Its undo may then lack a reference, and its parcel may outlast its payment for a while.
func (s *Server) Overruled(orderID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.accounts[orderID]; a != nil {
		a.overruled = true
	}
}

// PaidElsewhere tells the carrier of orders that another payment provider has charged.
func (s *Server) PaidElsewhere(paid func(orderID string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paidElsewhere = paid
}

func reference(operation call.Operation, orderID string) string {
	return string(operation) + "/" + orderID
}

func (s *Server) account(orderID string) account {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.accounts[orderID]; a != nil {
		return account{calls: slices.Clone(a.calls), effects: slices.Clone(a.effects), charged: a.charged, refunded: a.refunded}
	}
	return account{}
}

// Effects lists what was really charged, refunded, booked and cancelled for an order, in order.
func (s *Server) Effects(orderID string) []call.Operation {
	return slices.DeleteFunc(s.account(orderID).effects, func(operation call.Operation) bool {
		return strings.HasPrefix(string(operation), "order.")
	})
}

// Had reports whether an operation, which may be a notification, took effect for an order.
func (s *Server) Had(orderID string, operation call.Operation) bool {
	return slices.Contains(s.account(orderID).effects, operation)
}

// Calls lists the requests for one operation on an order.
func (s *Server) Calls(orderID string, operation call.Operation) []Call {
	return slices.DeleteFunc(s.account(orderID).calls, func(c Call) bool { return c.Operation != operation })
}

// Orders lists every order that a call has named.
func (s *Server) Orders() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.accounts))
}
