package orders

import (
	"context"
	"sync"
	"time"

	"ordersaga/internal/domain/order"
)

// Another instance may be the one that finishes an order, so a waiting caller also looks for itself,
// less often as time passes.
const (
	firstLook   = 20 * time.Millisecond
	longestLook = 500 * time.Millisecond
)

// Await returns an order once it is final, or as it is when patience is closed.
func (s *Service) Await(ctx context.Context, id string, patience <-chan struct{}) (*order.Order, error) {
	return s.await(ctx, id, patience, func(o *order.Order) bool { return o.Status.Final() })
}

// AwaitAction is Await, but it also returns once the customer must act for the payment to go on.
// Nothing wakes the caller for that, so it is seen at the next look.
func (s *Service) AwaitAction(ctx context.Context, id string, patience <-chan struct{}) (*order.Order, error) {
	return s.await(ctx, id, patience, func(o *order.Order) bool { return o.Status.Final() || o.PaymentAction() != nil })
}

func (s *Service) await(ctx context.Context, id string, patience <-chan struct{}, reached func(*order.Order) bool) (*order.Order, error) {
	finished, leave := s.watchers.watch(id)
	defer leave()
	for pause, last := firstLook, false; ; pause = min(2*pause, longestLook) {
		o, err := s.Order(ctx, id)
		if err != nil || reached(o) || last {
			return o, err
		}
		select {
		case <-finished:
		case <-time.After(pause):
		case <-patience:
			last = true
		}
	}
}

// watchers wakes the callers that wait on an order.
type watchers struct {
	mu      sync.Mutex
	byOrder map[string]map[chan struct{}]bool
}

func (w *watchers) watch(id string) (finished chan struct{}, leave func()) {
	finished = make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byOrder == nil {
		w.byOrder = map[string]map[chan struct{}]bool{}
	}
	if w.byOrder[id] == nil {
		w.byOrder[id] = map[chan struct{}]bool{}
	}
	w.byOrder[id][finished] = true
	return finished, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.byOrder[id], finished); len(w.byOrder[id]) == 0 {
			delete(w.byOrder, id)
		}
	}
}

func (w *watchers) wake(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for finished := range w.byOrder[id] {
		select {
		case finished <- struct{}{}:
		default:
		}
	}
}
