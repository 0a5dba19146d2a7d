package orders

import (
	"context"
	"errors"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file takes the requests after checkout: shipments, shortages, returns, refunds and reports from the provider.

// Request is a request after checkout, as an Action. Under a key that the order has seen, it changes nothing.
func Request(key string, request aftersale.Request, reason string) Action {
	return admit(key, request, reason, new(order.Admission))
}

func admit(key string, request aftersale.Request, reason string, admission *order.Admission) Action {
	faults := checkNote("reason", reason)
	if request.Kind.AtProvider() {
		faults.Add("reference", validate.Name(request.Reference))
	}
	return Action{"admit a " + string(request.Kind), faults, func(o *order.Order, now time.Time) (effect order.Effect, err error) {
		*admission, effect, err = o.Admit(key, request, reason, now)
		return effect, err
	}}
}

// PreviewRequest returns what a request after checkout would do now, and the order as it would leave it. It changes nothing.
func (s *Service) PreviewRequest(o *order.Order, request aftersale.Request, reason string) (aftersale.Plan, *order.Order, error) {
	var admission order.Admission
	after, err := s.Preview(o, admit("", request, reason, &admission)) // No real request has the empty key.
	return admission.Plan, after, err
}

// refusal is the answer to a request that did not fit its order. It is kept because a copy of the request may be delayed
// until it does fit. By then the shop has taken the request for refused, and may have sent it again under another key.
type refusal struct {
	// Key is the order's id and the aftersale.Part of the Idempotency-Key.
	Key, Digest, Detail string
}

func (r *refusal) Error() string { return r.Detail }

func (r *refusal) Unwrap() error { return order.ErrUnfitting }

var refusals = store.NewTable("refused_requests",
	store.Text("key", func(r *refusal) *string { return &r.Key }),
	store.Text("digest", func(r *refusal) *string { return &r.Digest }),
	store.Text("detail", func(r *refusal) *string { return &r.Detail }),
).AddedBy(3)

// Admit holds a request after checkout against the order's account, and returns its id once it is durable.
// The key keeps its first answer, also if that is a refusal.
func (s *Service) Admit(
	ctx context.Context, id, key string, request aftersale.Request, reason string,
) (partID string, replayed bool, err error) {
	var admission order.Admission
	action, refusalKey := admit(key, request, reason, &admission), store.Key(id, aftersale.Part(key))
	if len(action.faults) > 0 {
		return "", false, action.faults
	}
	if err := s.awaitComparison(ctx); err != nil {
		return "", false, err
	}
	need := func(b *engine.Batch) {
		s.need(b, id)
		refusals.Need(b.Rows, refusalKey)
	}
	acted, err := engine.Ask(ctx, s.engine, action.name, need, func(b *engine.Batch) (Acted, error) {
		if earlier := refusals.Get(b.Rows, refusalKey); earlier != nil {
			if earlier.Digest != s.get(b, id).Digest(request, reason) {
				return Acted{Refusal: order.ErrKeyReused}, nil
			}
			return Acted{Refusal: earlier}, nil
		}
		acted := s.act(b, engine.Actor(ctx), action, id)
		// While an order has lost movements, the key's first answer may be an acceptance that was lost.
		conflict := errors.Is(acted.Refusal, order.ErrUnfitting) || errors.Is(acted.Refusal, aftersale.ErrExceeds)
		if conflict && len(acted.Order.LostMovements) == 0 {
			refusals.Put(b.Rows, &refusal{refusalKey, acted.Order.Digest(request, reason), acted.Refusal.Error()})
		}
		return acted, nil
	})
	if err = errors.Join(err, acted.Refusal); err != nil {
		return "", false, err
	}
	return acted.Order.PartID(admission.Part), admission.Replayed, nil
}
