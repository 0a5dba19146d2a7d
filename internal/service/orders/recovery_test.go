package orders

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store/memory"
)

// restoredShop is an order service just after a restore, whose first attempt to read the provider's records has failed.
type restoredShop struct {
	*testing.T
	*Service
	now      time.Time
	recovery Recovery
}

func newRestoredShop(t *testing.T) *restoredShop {
	s := &restoredShop{T: t, now: time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}
	s.recovery = Recovery{LostFrom: s.now.Add(-24 * time.Hour), RestoredAt: s.now}
	e := engine.New(engine.Config{
		Schema: Schema, Store: memory.New(Schema), Log: slog.New(slog.DiscardHandler), Secret: "secret",
		BackupAt: s.recovery.LostFrom, RestoredAt: s.now, Now: func() time.Time { s.now = s.now.Add(time.Millisecond); return s.now },
	})
	s.Service = New(e, Config{Flow: message.Choreography, Plans: map[string]saga.Plan{"": saga.ReserveFirst()}, Slot: "0"})
	s.must(s.KeepRecovery(t.Context(), s.recovery))
	return s
}

func (s *restoredShop) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// readRecords ends the comparison. The records have a charge of 10 and a refund of 4 for the key "lost".
func (s *restoredShop) readRecords() {
	s.must(s.NoteLostChanges(s.Context(), []LostChanges{{
		OrderID:   order.IDForKey("secret", "lost", s.recovery.LostFrom),
		Movements: []order.LostMovement{{Kind: call.MovementCharge, Reference: "ch", Minor: 10}, {Kind: call.MovementRefund, Reference: "re", Minor: 4}},
	}}))
	s.recovery.ComparedAt = s.now
	s.must(s.KeepRecovery(s.Context(), s.recovery))
}

func (s *restoredShop) buy(key string, total int64) (string, error) {
	price := money.Decimal{Units: total}
	draft := purchase.Draft{CustomerID: "bob", Currency: "JPY", Items: []purchase.Line{{SKU: "A", Quantity: 1, UnitPrice: price}}}
	placement, err := s.Place(s.Context(), key, purchase.Purchase{Draft: draft, Total: price})
	return placement.OrderID, err
}

func (s *restoredShop) fulfil(id string) {
	for _, fact := range []message.Type{message.StockReserved, message.PaymentApproved, message.ShipmentBooked} {
		m := &message.Message{Fact: message.Fact{Type: fact}, OrderID: id, Seq: 1}
		if charged := []payment.Outcome{{Status: payment.Succeeded, Moved: payment.Amount{Minor: 10}}}; fact == message.PaymentApproved {
			m.Operations = payment.Ledger{{Payment: payment.First, Part: payment.CheckoutPart, Kind: payment.Charge, Version: 1, Outcomes: charged}}
		}
		s.must(s.engine.Do(context.Background(), "hear", s.handle(m)))
	}
}

// refund always sends the same key.
func (s *restoredShop) refund(id string) error {
	_, _, err := s.Admit(s.Context(), id, "key", aftersale.Request{Kind: aftersale.Refund, Amount: "3"}, "")
	return err
}

func TestALostOrderThatIsSentAgainBeforeTheRecordsAreReadWaitsForThemAndIsThenFlagged(t *testing.T) {
	s := newRestoredShop(t)
	id, err := s.buy("lost", 10)
	s.must(err)
	s.fulfil(id)
	_, cancelErr := s.ActOn(t.Context(), Cancel(""), id)
	if err := s.refund(id); !errors.Is(err, order.ErrRecovering) || !errors.Is(cancelErr, order.ErrRecovering) {
		t.Errorf("before the records are read, a refund gets %v and a cancellation %v", err, cancelErr)
	}
	s.readRecords()
	o, err := s.Order(t.Context(), id)
	s.must(err)
	if unsent, _ := s.CountLostOrders(t.Context()); o.Attention == "" || unsent != 0 || !errors.Is(s.refund(id), order.ErrUnfitting) {
		t.Errorf("afterwards the attention is %q, and %d orders count as lost", o.Attention, unsent)
	}
}

func TestOnceTheRecordsAreReadANewOrderIsAsInAShopThatWasNeverRestored(t *testing.T) {
	s := newRestoredShop(t)
	s.readRecords()
	id, err := s.buy("new", 10)
	s.must(err)
	early := s.refund(id)
	s.fulfil(id)
	if delayed := s.refund(id); !errors.Is(early, order.ErrUnfitting) || !errors.Is(delayed, order.ErrUnfitting) {
		t.Errorf("a refund during the checkout gets %v, and its delayed copy %v", early, delayed)
	}
	id, err = s.buy("another", 10)
	s.must(err)
	if o, err := s.ActOn(t.Context(), Cancel(""), id); err != nil || o.Status != order.Cancelling {
		t.Errorf("a cancellation during the checkout leaves the order %s (%v)", o.Status, err)
	}
}

func TestALostOrdersKeyIsRefusedForAnotherTotal(t *testing.T) {
	s := newRestoredShop(t)
	s.readRecords()
	if _, err := s.buy("lost", 15); !errors.Is(err, ErrKeyReused) {
		t.Errorf("another total gets %v", err)
	}
	id, err := s.buy("lost", 10)
	if s.must(err); id != order.IDForKey("secret", "lost", s.recovery.LostFrom) || !errors.Is(s.refund(id), order.ErrRecovering) {
		t.Errorf("the first total places %s, and a refund during its checkout gets %v", id, s.refund(id))
	}
}
