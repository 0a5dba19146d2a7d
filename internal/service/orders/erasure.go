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

// erasedAtOnce keeps the commits of an erasure short, since new orders share them.
const erasedAtOnce = 250

var notErased = store.Condition{Column: "erased", Operator: store.Equal}

// withCustomer is the orders that have not been erased.
var withCustomer = store.Query{Where: []store.Condition{notErased}}

// Identifier is the field of an order by which an erasure finds its customer.
type Identifier string

// The identifiers.
const (
	// ByID matches a customerId exactly, since a shop may tell two customers apart by letter case.
	ByID Identifier = "id"
	// ByEmail matches an address in any letter case. A guest's orders often have nothing else in common.
	ByEmail Identifier = "email"
)

// Erasure is what an erasure did, and what it may have missed.
type Erasure struct {
	Orders      int
	NearMatches []NearMatch
}

// EraseCustomer is Erase by id, for a caller that only needs the number of orders.
func (s *Service) EraseCustomer(ctx context.Context, customerID string) (erased int, err error) {
	erasure, err := s.Erase(ctx, ByID, customerID)
	return erasure.Orders, err
}

// Erase erases each order of a customer, and returns once that is durable here. The other services follow.
//
// If one of the orders cannot be erased, the error is order.ErrStillNeeded and nothing has changed, unless that order was placed or
// reopened meanwhile. After any error, the same call goes on with the orders that are left.
func (s *Service) Erase(ctx context.Context, by Identifier, text string) (erasure Erasure, _ error) {
	theirs, namesThem, err := s.ordersOf(ctx, by, text)
	if err != nil {
		return erasure, err
	}
	known := names{strings.TrimSpace(text)}
	for _, span := range theirs {
		if err := s.checkErasable(ctx, span.Query, &known); err != nil {
			return erasure, err
		}
	}
	for _, span := range theirs {
		erased, refusal, err := s.eraseAll(ctx, span.Query, (*order.Order).Erase)
		if erasure.Orders += erased; err != nil || refusal != nil {
			return erasure, cmp.Or(err, refusal)
		}
	}
	if err := s.engine.DiscardRecordsOf(ctx, func(value []byte) bool { return namesThem(value, text) }); err != nil {
		return erasure, err
	}
	erasure.NearMatches, err = s.nearMatches(ctx, known)
	return erasure, err
}

// ordersOf returns the spans that have a customer's orders, and the test for another program's record about that customer.
func (s *Service) ordersOf(ctx context.Context, by Identifier, text string) ([]span, func(value []byte, text string) bool, error) {
	var faults validate.Faults
	if by == ByEmail {
		if faults.Add("email", validate.Name(text)); len(faults) > 0 {
			return nil, nil, faults
		}
		spans, err := s.spelt(ctx, text, withCustomer, byEmail)
		return spans, wire.NamesEmail, err
	}
	faults.Add("customerId", validate.Name(text))
	return []span{spanOf(withCustomer, byCustomer, text)}, wire.NamesCustomer, faults.Err()
}

// checkErasable also adds each order's customerId and address to the known names.
func (s *Service) checkErasable(ctx context.Context, query store.Query, known *names) error {
	query.Limit = erasedAtOnce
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

// retentionPause lets an order keep its data for at most a tenth longer than it should, or an hour.
func retentionPause(eraseAfter time.Duration) time.Duration {
	return min(max(eraseAfter/10, 100*time.Millisecond), time.Hour)
}

// EraseOld erases the orders that have been finished for Config.EraseAfter. It walks through all orders of that age,
// erased or not, which spares every checkout an entry in one more index.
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
	}
	if errors.Is(err, engine.ErrPoison) {
		return nil // A damaged row is no outage. The engine has logged it.
	}
	return err
}

// eraseAll goes on past orders that refuse or are damaged, and returns the first refusal.
func (s *Service) eraseAll(
	ctx context.Context, query store.Query, erase func(*order.Order, time.Time) (order.Effect, error),
) (erased int, refusal, err error) {
	var damaged error
	query.Limit, query.Omit = erasedAtOnce, "items"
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
