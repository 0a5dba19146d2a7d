package orders

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
	"ordersaga/internal/wire"
)

// eraseBatchSize is the most orders that one commit erases. It is small because new orders wait for the same commits.
const eraseBatchSize = 250

var notErased = store.Condition{Column: "erased", Operator: store.Equal}

// unerasedOrders selects the orders that have not been erased.
var unerasedOrders = store.Query{Where: []store.Condition{notErased}}

// Identifier is the field of an order by which an erasure finds its customer.
type Identifier string

// The fields by which a customer can be identified.
const (
	// ByID matches a customerId exactly, since a shop may tell two customers apart by letter case.
	ByID Identifier = "id"
	// ByEmail matches an e-mail address in any letter case. It is often the only field that a guest's orders have in common.
	ByEmail Identifier = "email"
)

// Erasure is the result of Erase: how many orders were erased, and which other customers may be the same person.
type Erasure struct {
	Orders      int
	NearMatches []NearMatch
}

// EraseCustomer is Erase by id, for a caller that only needs the number of orders.
func (s *Service) EraseCustomer(ctx context.Context, customerID string) (erased int, err error) {
	erasure, err := s.Erase(ctx, ByID, customerID)
	return erasure.Orders, err
}

// Erase removes the personal data from all orders of a customer. It returns once the order service has committed the change, and the other
// services follow asynchronously.
//
// If any order cannot be erased yet, Erase returns order.ErrStillNeeded and erases nothing. The exception is an order that is placed or
// reopened while Erase runs: other orders may then be erased already. After any error, calling Erase again erases the remaining orders.
func (s *Service) Erase(ctx context.Context, by Identifier, text string) (erasure Erasure, _ error) {
	ranges, namesCustomer, err := s.ordersOf(ctx, by, text)
	if err != nil {
		return erasure, err
	}
	known := names{strings.TrimSpace(text)}
	for _, r := range ranges {
		if err := s.checkErasable(ctx, r.Query, &known); err != nil {
			return erasure, err
		}
	}
	for _, r := range ranges {
		erased, refusal, err := s.eraseAll(ctx, r.Query, (*order.Order).Erase)
		if erasure.Orders += erased; err != nil || refusal != nil {
			return erasure, cmp.Or(err, refusal)
		}
	}
	if err := s.dropSignaturesOfErased(ctx); err != nil {
		return erasure, err
	}
	if err := s.engine.DiscardRecordsOf(ctx, func(value []byte) bool { return namesCustomer(value, text) }); err != nil {
		return erasure, err
	}
	erasure.NearMatches, err = s.nearMatches(ctx, known)
	return erasure, err
}

// ordersOf returns the index ranges that hold a customer's orders. It also returns a function that tells whether a record from another
// program, such as a malformed order in the dead letters, names the customer.
func (s *Service) ordersOf(ctx context.Context, by Identifier, text string) ([]indexRange, func(value []byte, text string) bool, error) {
	var faults validate.Faults
	if by == ByEmail {
		if faults.Add("email", validate.Name(text)); len(faults) > 0 {
			return nil, nil, faults
		}
		ranges, err := s.rangesIgnoringCase(ctx, text, unerasedOrders, byEmail)
		return ranges, wire.NamesEmail, err
	}
	faults.Add("customerId", validate.Name(text))
	return []indexRange{rangeOf(unerasedOrders, byCustomer, text)}, wire.NamesCustomer, faults.Err()
}

// checkErasable returns an error if any order of the query cannot be erased yet. It also adds each order's customer id and e-mail address
// to known, for the search for near matches.
func (s *Service) checkErasable(ctx context.Context, query store.Query, known *names) error {
	query.Limit = eraseBatchSize
	for more := true; more; more = query.After != nil {
		page, err := s.page(ctx, query, nil)
		if err != nil {
			return err
		}
		for _, o := range page.Items {
			if err := o.WhyNotErase(); err != nil {
				return err
			}
			known.add(o.CustomerID)
			known.add(o.Email)
		}
		query.After = page.Next
	}
	return nil
}

// retentionPause returns the pause between runs of EraseOld: a tenth of the retention period, but from 100 ms to an hour.
func retentionPause(eraseAfter time.Duration) time.Duration {
	return min(max(eraseAfter/10, 100*time.Millisecond), time.Hour)
}

// EraseOld erases the orders that finished more than Config.EraseAfter ago. It scans all orders of that age, including those that are
// already erased. An index of unerased orders would avoid the scan, but would add a write to every checkout.
func (s *Service) EraseOld(ctx context.Context) error {
	cutoff := s.engine.Now().Add(-s.config.EraseAfter)
	old := store.Query{Index: byTime, Where: []store.Condition{notAfter("placed_at", cutoff), notAfter("finished_at", cutoff), notErased}}
	erased, _, err := s.eraseAll(ctx, old, func(o *order.Order, now time.Time) (order.Effect, error) {
		if finishedAgain := o.FinishedAt.After(cutoff); finishedAgain {
			return order.Effect{}, nil
		}
		return o.Erase(now)
	})
	if erased > 0 {
		s.engine.Log.Info("old orders were erased", "orders", erased)
		err = cmp.Or(s.dropSignaturesOfErased(ctx), err)
	}
	if errors.Is(err, engine.ErrPoison) {
		return nil // The engine has logged the damaged row, which is not an outage.
	}
	return err
}

// eraseAll erases the orders of a query, and continues past orders that refuse or are damaged. It returns the first refusal.
func (s *Service) eraseAll(
	ctx context.Context, query store.Query, erase func(*order.Order, time.Time) (order.Effect, error),
) (erased int, refusal, err error) {
	var damaged error
	query.Limit, query.Omit = eraseBatchSize, "items"
	for more := true; more; more = query.After != nil {
		var ids []string
		if ids, query.After, err = Orders.PageKeys(ctx, store.Reporting(s.engine.Store), query); err != nil || len(ids) == 0 {
			return erased, refusal, cmp.Or(err, damaged)
		}
		results, err := s.Act(ctx, Action{name: "erase an order", apply: erase}, ids...)
		if errors.Is(err, engine.ErrPoison) {
			damaged = err
		} else if err != nil {
			return erased, refusal, err
		}
		for _, result := range results {
			if refusal = cmp.Or(refusal, result.Refusal); result.Order.Erased {
				erased++
			}
		}
	}
	return erased, refusal, damaged
}
