package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/store"
)

// This file has customers who ask to be forgotten, and the promises about that.

// addDetails gives an order personal data that no other order has.
func addDetails(draft *purchase.Draft, key string) {
	draft.Email, draft.PaymentCustomer = mark(key), mark(key)
	draft.Metadata = document.Object(fmt.Sprintf(`{"of":%q}`, mark(key)))
	draft.ShippingAddress, draft.BillingAddress = []byte(draft.Metadata), []byte(draft.Metadata)
}

func mark(key string) string { return "(private to " + key + ")" }

// note is what an operator writes about an order. It names the customer for as long as they are known.
func (s *shop) note(r *request) string {
	if s.read(r.id).Erased {
		return ""
	}
	return "asked for by " + mark(r.key)
}

// erase asks for a customer's erasure until it is answered.
func (s *shop) erase(customer string) {
	w := s.world
	for answered := false; !answered && w.broken == nil; w.revive() {
		p := w.instance("orders")
		erased, err := p.set.Orders.EraseCustomer(w.ctx, customer)
		w.log("%s erases %d orders of %s (error: %v)", p, erased, customer, err)
		if errors.Is(err, order.ErrStillNeeded) {
			w.seen["erasure refused"]++
			return
		}
		answered = p.expect(err)
	}
	for _, r := range s.accepted() {
		if r.bought.CustomerID == customer {
			r.erased = true
			w.seen["order erased"]++
		}
	}
}

// checkCallHasCustomer holds that no order is charged, booked or given to a step for the first time without its customer.
func (w *world) checkCallHasCustomer(request call.Request) {
	begins := slices.Contains([]call.Operation{call.Charge, call.Authorize, call.Book, call.Do}, request.Operation)
	if begins && request.Purchase.Email == "" {
		w.fail("%s was sent without the customer's details", request.Key)
	}
}

// checkErasures searches every cell of every table for what the shop was told had been erased.
func (w *world) checkErasures() {
	var gone []string
	for _, r := range w.shop.requests {
		if !r.erased {
			continue
		}
		gone = append(gone, mark(r.key))
		for _, step := range r.plan.DeclaredSteps() {
			gone = append(gone, string(w.outside.work(r.id, step).data()))
		}
		kept := func(other *request) bool { return other.bought.CustomerID == r.bought.CustomerID && !other.erased }
		if !slices.ContainsFunc(w.shop.requests, kept) {
			gone = append(gone, r.bought.CustomerID)
		}
	}
	for _, db := range w.databases {
		for _, table := range db.schema.Tables {
			rows, _ := store.Latest(db.store).Scan(w.ctx, table, store.Query{Limit: math.MaxInt}) // The memory store cannot fail.
			for _, cell := range slices.Concat(rows...) {
				if i := slices.IndexFunc(gone, func(text string) bool { return strings.Contains(cell.Text, text) }); i >= 0 {
					w.fail("%s was erased, but is still in the table %s of %s", gone[i], table.Name, db.schema.Service)
				}
			}
		}
	}
}
