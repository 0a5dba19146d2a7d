package orders

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// erasedAtOnce keeps the commits of an erasure short, since new orders share them.
const erasedAtOnce = 250

var notErased = store.Condition{Column: "erased", Operator: store.Equal}

// EraseCustomer erases each order of a customer, and returns how many once that is durable here. The other services follow.
//
// If one of the orders cannot be erased, the error is order.ErrStillNeeded and nothing has changed, unless that order was placed or
// reopened meanwhile. After any error, the same call goes on with the orders that are left.
func (s *Service) EraseCustomer(ctx context.Context, customerID string) (erased int, err error) {
	var faults validate.Faults
	if faults.Add("customerId", validate.Name(customerID)); len(faults) > 0 {
		return 0, faults
	}
	theirs := store.Query{Index: byCustomer, Where: []store.Condition{store.TextIs("customer_id", store.Equal, customerID), notErased}}
	if err := s.checkErasable(ctx, theirs); err != nil {
		return 0, err
	}
	erased, refusal, err := s.eraseAll(ctx, theirs, (*order.Order).Erase)
	if err := cmp.Or(err, refusal); err != nil {
		return erased, err
	}
	return erased, s.engine.DiscardRecordsOf(ctx, customerID)
}

func (s *Service) checkErasable(ctx context.Context, query store.Query) error {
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
