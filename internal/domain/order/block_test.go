package order_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

func dollars(whole int64) money.Decimal { return money.Decimal{Units: 100 * whole, Scale: 2} }

func forTenDollars() purchase.Purchase {
	items := []purchase.Line{{SKU: "A", Quantity: 1, UnitPrice: dollars(10)}}
	return purchase.Purchase{Draft: purchase.Draft{Currency: "USD", Items: items}, Total: dollars(10)}
}

// awaitingDispatch returns a fulfilled order for some units of 10.00 each.
func awaitingDispatch(units int64, capture purchase.CaptureMode) *order.Order {
	bought := forTenDollars()
	bought.Items[0].Quantity, bought.Total, bought.DispatchMode, bought.CaptureMode = units, dollars(10*units), purchase.OnReport, capture
	return newDesk(bought, message.Choreography).order
}

// answer has the order hear that the latest operation of a part has come to a result, under a reference.
func answer(o *order.Order, part string, status payment.Status, reference string) {
	op := o.Ledger.Latest(func(op *payment.Operation) bool { return op.Part == part }).Clone()
	if op.Version++; status == payment.Succeeded && !op.Has(status) {
		op.Outcomes = append(op.Outcomes, payment.Outcome{Status: status, Moved: o.Ledger.Movement(&op, op.Amount.Minor), Reference: reference})
	} else if !op.Has(status) && status != payment.Open {
		op.Outcomes = append(op.Outcomes, payment.Outcome{Status: status})
	}
	o.Receive(&message.Message{Fact: message.Fact{Type: message.PaymentChanged}, Part: part, Operations: payment.Ledger{op}}, now)
	o.Resume(now)
}

// hear has the order receive facts of the steps, as its service would.
func hear(o *order.Order, part string, seq int, facts ...message.Type) {
	for _, fact := range facts {
		o.Receive(&message.Message{Fact: message.Fact{Type: fact}, Part: part, Seq: seq}, now)
		o.Resume(now)
	}
}

func units(kind aftersale.Kind, quantity int64) aftersale.Request {
	return aftersale.Request{Kind: kind, Lines: []aftersale.Units{{Line: 1, Quantity: quantity}}}
}

func refund(whole int64) aftersale.Request {
	return aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(dollars(whole))}
}

func ask(o *order.Order, request aftersale.Request) (part string, _ error) {
	admission, _, err := o.Admit(fmt.Sprint("key ", rand.Int()), request, "", now)
	return admission.Part, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEachCauseBlocksTheDispatchOnceUntilAPersonUnblocksIt(t *testing.T) {
	for why, cause := range map[string]func(*order.Order){
		"refunded in full": func(o *order.Order) { must(ask(o, refund(5))); must(ask(o, refund(15))) },
		"bank has taken": func(o *order.Order) {
			must(ask(o, aftersale.Request{Kind: aftersale.Chargeback, Amount: money.Given(dollars(1)), Reference: "dp_1"}))
			must(ask(o, aftersale.Request{Kind: aftersale.ChargebackReversed, Amount: money.Given(dollars(1)), Reference: "dp_1"}))
		},
		"possible fraud": func(o *order.Order) { o.FlagFraud("a burst", now) },
		"A person":       func(o *order.Order) { must(o.Block("wrong address", now)) },
	} {
		o := awaitingDispatch(2, purchase.Immediately)
		cause(o)
		if _, err := ask(o, units(aftersale.Shipment, 1)); !errors.Is(err, order.ErrUnfitting) || o.Dispatch() != aftersale.Blocked ||
			!strings.Contains(o.DispatchBlocked(), why) {
			t.Errorf("%s: the dispatch is %s (%s), and a shipment gets %v", why, o.Dispatch(), o.DispatchBlocked(), err)
		}
		must(o.Unblock("", now))
		if must(ask(o, units(aftersale.Shipment, 1))); o.Dispatch() != aftersale.Partial || len(o.RefusedParcels) > 0 {
			t.Errorf("%s: once unblocked and shipped, the dispatch is %s, with the refused parcels %v", why, o.Dispatch(), o.RefusedParcels)
		}
		must(ask(o, aftersale.Request{Kind: aftersale.Chargeback, Amount: money.Given(dollars(1)), Reference: "dp_2"}))
		if o.Dispatch() != aftersale.Blocked {
			t.Errorf("%s: a later chargeback leaves the dispatch %s", why, o.Dispatch())
		}
	}
}

func TestABlockForFraudOrARefusedCaptureEndsWithItsCause(t *testing.T) {
	o := awaitingDispatch(2, purchase.OnDispatch)
	o.FlagFraud("a burst", now)
	must(o.Resolve(order.ResolveRequest{Resolution: order.Cleared}, now))
	must(ask(o, units(aftersale.Shipment, 1)))
	if answer(o, payment.CapturePart, payment.Refused, ""); !strings.Contains(o.DispatchBlocked(), "could not be captured") {
		t.Errorf("after a refused capture the dispatch is %s", o.Dispatch())
	}
	o.Retry("", now)
	if answer(o, payment.CapturePart, payment.Succeeded, ""); o.Dispatch() != aftersale.Partial {
		t.Errorf("after the capture the dispatch is %s", o.Dispatch())
	}
}

func TestAPartialRefundOrAFreeOrderIsNotBlocked(t *testing.T) {
	o := awaitingDispatch(2, purchase.Immediately)
	must(ask(o, refund(19)))
	free := awaitingDispatch(2, purchase.Immediately)
	free.Items[0].UnitPrice, free.Total = dollars(0), dollars(0)
	must(ask(free, units(aftersale.Shortage, 1)))
	if o.Dispatch() != aftersale.None || free.Dispatch() != aftersale.None {
		t.Errorf("the dispatches are %s and %s", o.Dispatch(), free.Dispatch())
	}
}

func TestAFullOrderTakesOnlyTheRequestsThatFinishIt(t *testing.T) {
	o := awaitingDispatch(order.MaxAfterSales+200, purchase.Immediately)
	for range order.MaxAfterSales { // Asking for each would take a second.
		o.AfterSales = append(o.AfterSales, order.AfterSale{
			Entry: &aftersale.Entry{Kind: aftersale.Shipment, Lines: units("", 1).Lines}, Facts: message.Facts{{}}, Moved: true,
		})
	}
	for _, c := range []struct {
		request  aftersale.Request
		finishes bool
	}{
		{units(aftersale.Shipment, 199), false}, {refund(1), false}, {units(aftersale.Return, 1), false},
		{aftersale.Request{Kind: aftersale.Shipment}, true}, {refund(12_000), true}, {units(aftersale.Return, 1200), true},
		{aftersale.Request{Kind: aftersale.Chargeback, Amount: money.Given(dollars(12_000)), Reference: "dp_1"}, true},
	} {
		if _, err := ask(o, c.request); (err == nil) != c.finishes {
			t.Errorf("%+v gets %v", c.request, err)
		}
	}
}

func TestACancellationWaitsUntilInventoryHasAShortage(t *testing.T) {
	o := awaitingDispatch(2, purchase.Immediately)
	part := must(ask(o, units(aftersale.Shortage, 1)))
	o.CancelOnceCaughtUp(message.Requested, "", now)
	answer(o, part, payment.Open, "")
	if _, err := ask(o, units(aftersale.Shipment, 1)); err == nil || o.Status != order.Fulfilled || o.Dispatch() != aftersale.Blocked {
		t.Errorf("the order is %s, its dispatch is %s, and a shipment gets %v", o.Status, o.Dispatch(), err)
	}
	if hear(o, part, 1, message.StockMoved); o.Status != order.Cancelling {
		t.Errorf("once inventory has answered, the order is %s", o.Status)
	}
}

func TestARefusedParcelStaysFlaggedUntilItIsReportedAgainOrResolved(t *testing.T) {
	for tracking, stillFlagged := range map[string]bool{"155": false, "156": true} {
		o := awaitingDispatch(2, purchase.Immediately)
		must(o.Block("", now))
		_, refused := ask(o, aftersale.Request{Kind: aftersale.Shipment, TrackingNumber: "155"})
		if _, err := ask(o, units(aftersale.Shortage, 1)); refused == nil || err == nil {
			t.Errorf("the shipment gets %v, and a shortage of its units %v", refused, err)
		}
		must(o.Unblock("", now))
		if must(ask(o, aftersale.Request{Kind: aftersale.Shipment, TrackingNumber: tracking})); (o.Attention != "") != stillFlagged {
			t.Errorf("after the parcel %s, the attention is %q", tracking, o.Attention)
		}
		if _, err := o.Resolve(order.ResolveRequest{Resolution: order.Shipped}, now); (err == nil) != stillFlagged || o.Account().Overdrawn() || o.Attention != "" {
			t.Errorf("resolving it gets %v, and leaves %+v", err, o.Account().Lines)
		}
	}
}
