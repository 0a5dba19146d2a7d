package order_test

import (
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

func dollars(whole int64) money.Decimal { return money.Decimal{Units: 100 * whole, Scale: 2} }

func forTenDollars() purchase.Purchase {
	items := []purchase.Line{{SKU: "A", Quantity: 1, UnitPrice: dollars(10)}}
	return purchase.Purchase{Draft: purchase.Draft{Currency: "USD", Items: items}, Total: dollars(10)}
}

// fulfilledForTenDollars returns an order, and what takes it to the end of a cancellation that refunds an amount.
func fulfilledForTenDollars(flow message.Flow) (o *order.Order, cancelRefunding func(money.Decimal)) {
	o, _ = order.Place("o", forTenDollars(), flow, saga.ReserveFirst(), now)
	facts := history{facts: []message.Type{
		message.StockReserved, message.PaymentApproved, message.ShipmentBooked,
		message.ShipmentCancelled, message.PaymentRefunded, message.StockReleased,
	}}.messages()
	for _, m := range facts[:3] {
		o.Receive(&m, now)
	}
	return o, func(amount money.Decimal) {
		o.Cancel(message.Requested, "", now)
		facts[4].RefundAmount = money.Given(amount)
		for _, m := range facts[3:] {
			o.Receive(&m, now)
		}
	}
}

func admit(t *testing.T, o *order.Order, request account.Request) (part string) {
	t.Helper()
	admission, _, err := o.Admit(string(request.Kind)+request.Reference, request, "", now)
	if err != nil {
		t.Fatal(err)
	}
	return admission.Part
}

func TestACancellationWaitsForARefundInPart(t *testing.T) {
	for _, flow := range flows {
		for result, flagged := range map[message.Type]bool{message.PartRefunded: false, message.PartRefundFailed: true} {
			o, cancelRefunding := fulfilledForTenDollars(flow)
			part := admit(t, o, account.Request{Kind: account.Refund, Amount: dollars(4)})
			if cancelRefunding(dollars(6)); o.Status != order.Cancelling {
				t.Fatalf("%s: the order is %s while 4.00 are still owed", flow, o.Status)
			}
			o.Receive(&message.Message{Fact: message.Fact{Type: result}, Part: part, Seq: 1}, now)
			if o.Status != order.Cancelled || (o.Attention != "") != flagged || !o.Consistent() {
				t.Errorf("%s: after %s the order is %s, with attention %q", flow, result, o.Status, o.Attention)
			}
		}
	}
}

func TestAHoldThatAPersonVouchedForIsCapturedBeforeItCanLapse(t *testing.T) {
	for _, vouched := range []bool{false, true} {
		bought := forTenDollars()
		bought.CaptureMode, bought.DispatchMode = purchase.OnDispatch, purchase.OnReport
		o, _ := order.Place("o", bought, message.Choreography, nil, now)
		o.Receive(&message.Message{Fact: message.Fact{Type: message.StockReserved}, Seq: 1}, now)
		o.Receive(&message.Message{Fact: message.Fact{Type: message.StepStalled, Step: message.Payment}, Seq: 1}, now)
		if vouched {
			if _, err := o.Resolve("charged", "", "", now); err != nil {
				t.Fatal(err)
			}
		}
		o.Receive(&message.Message{Fact: message.Fact{Type: message.PaymentApproved}, Seq: 2}, now)
		o.Receive(&message.Message{Fact: message.Fact{Type: message.ShipmentBooked}, Seq: 1}, now)
		if o.CaptureExpiring(now.Add(83 * time.Hour)).Changed {
			t.Errorf("vouched for: %t; the hold was captured early", vouched)
		}
		o.CaptureExpiring(now.Add(84 * time.Hour))
		if capturing := o.AfterSale(saga.CapturePart) != nil; o.Status != order.Fulfilled || capturing != vouched {
			t.Errorf("vouched for: %t; the order is %s, and capturing is %t", vouched, o.Status, capturing)
		}
	}
}

func TestASecondDisputeDoesNotHideWhatTheFirstGaveBack(t *testing.T) {
	o, cancelRefunding := fulfilledForTenDollars(message.Choreography)
	admit(t, o, account.Request{Kind: account.Chargeback, Amount: dollars(4), Reference: "first"})
	cancelRefunding(dollars(6))
	admit(t, o, account.Request{Kind: account.ChargebackReversed, Amount: dollars(4), Reference: "won"})
	admit(t, o, account.Request{Kind: account.Chargeback, Amount: dollars(1), Reference: "second"})
	if !strings.Contains(o.Attention, "the 3.00 USD that has come back") {
		t.Errorf("the order is %s, with attention %q", o.Status, o.Attention)
	}
}

func TestADisputeDoesNotAskAgainForARefundThatIsFlaggedAlready(t *testing.T) {
	o, cancelRefunding := fulfilledForTenDollars(message.Choreography)
	part := admit(t, o, account.Request{Kind: account.Refund, Amount: dollars(4)})
	cancelRefunding(dollars(6))
	o.Receive(&message.Message{Fact: message.Fact{Type: message.PartRefundFailed}, Part: part, Seq: 1}, now)
	admit(t, o, account.Request{Kind: account.Chargeback, Amount: dollars(1), Reference: "first"})
	if !strings.Contains(o.Attention, "4.00 USD") || strings.Contains(o.Attention, "3.00 USD") {
		t.Errorf("the attention is %q", o.Attention)
	}
}
