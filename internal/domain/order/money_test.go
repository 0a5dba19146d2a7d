package order_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

func cents(minor int64) money.Decimal { return money.Decimal{Units: minor, Scale: 2} }

func anyPurchase(t *rapid.T) purchase.Purchase {
	amount := func(most int64) money.Decimal { return cents(rapid.Int64Range(0, most).Draw(t, "amount")) }
	draft := purchase.Draft{CustomerID: "bob", Currency: "USD"}
	for range rapid.IntRange(1, 3).Draw(t, "lines") {
		line := purchase.Line{SKU: "A", Quantity: rapid.Int64Range(1, 3).Draw(t, "quantity"), UnitPrice: cents(100 + amount(900).Units)}
		line.Tax = money.Given(amount(line.UnitPrice.Units / 2))
		draft.Items = append(draft.Items, line)
	}
	draft.Charges = []purchase.Charge{
		{Kind: purchase.Shipping, Amount: amount(500), Tax: money.Given(amount(50))}, {Kind: purchase.Discount, Amount: amount(50)},
	}
	bought, faults := draft.Check(func(code string) (money.Currency, bool) { return money.Currency{Code: code, Digits: 2}, true })
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	bought.DispatchMode = rapid.SampledFrom([]purchase.DispatchMode{purchase.OnBooking, purchase.OnReport}).Draw(t, "dispatch")
	bought.CaptureMode = rapid.SampledFrom([]purchase.CaptureMode{purchase.Immediately, purchase.Immediately, purchase.OnDispatch}).Draw(t, "capture")
	return bought
}

func anyRequest(t *rapid.T, o *order.Order) aftersale.Request {
	line := rapid.IntRange(1, len(o.Items)).Draw(t, "line")
	lines := []aftersale.Units{{Line: line, Quantity: rapid.Int64Range(1, 2).Draw(t, "units")}}
	amount := money.Given(cents(rapid.SampledFrom([]int64{30, 100, o.Total.Units / 3, o.Total.Units}).Draw(t, "amount")))
	return rapid.SampledFrom([]aftersale.Request{
		{Kind: aftersale.Shipment, Lines: lines}, {Kind: aftersale.Shortage, Lines: lines},
		{Kind: aftersale.Return, Lines: lines}, {Kind: aftersale.Return, Lines: lines, Fee: "0.30"}, {Kind: aftersale.Return, Lines: lines, KeepMoney: true},
		{Kind: aftersale.Refund, Amount: amount}, {Kind: aftersale.Refund, Amount: amount, Line: line}, {Kind: aftersale.Refund, Line: line},
		{Kind: aftersale.Refund, For: purchase.Shipping}, {Kind: aftersale.Refund, For: purchase.Fee},
	}).Draw(t, "request")
}

// life is any sequence of events in one order's money, with what the checker itself remembers of it.
type life struct {
	*desk
	// previewed has, by part, what the preview of each accepted request said would be paid.
	previewed map[string]int64
	// acceptedLoss is set once a person has agreed that the customer pays less than the order is worth.
	acceptedLoss bool
}

func (l *life) request(t *rapid.T) {
	request, trial := anyRequest(t, l.order), l.order.Clone()
	preview, _, previewErr := trial.Admit("", request, "", l.now)
	before := fmt.Sprint(l.order.Balance().Worth, l.order.Ledger, len(l.order.AfterSales))
	admission, err := l.ask(request)
	switch {
	case fmt.Sprint(err) != fmt.Sprint(previewErr):
		t.Fatalf("the preview gave %v, and the request %v", previewErr, err)
	case err == nil:
		l.previewed[admission.Part] = preview.Plan.Payout()
	case !errors.Is(err, aftersale.ErrExceeds) && !errors.Is(err, order.ErrUnfitting):
		t.Fatalf("%+v: %v", request, err)
	case before != fmt.Sprint(l.order.Balance().Worth, l.order.Ledger, len(l.order.AfterSales)):
		t.Fatalf("the refused request %+v has changed the order", request)
	}
}

// decide has a person take any of the order's choices. A refund that they vouch for is a bank transfer of the amount shown.
// People look at an order that is at rest, and are honest: a refund at the provider is never the same as their transfer.
func (l *life) decide(t *rapid.T) {
	l.deliverAll()
	choices := slices.DeleteFunc(l.order.Choices(), func(c order.Choice) bool { return c.Resolution == order.SameRefund })
	if len(choices) == 0 {
		t.Skip()
	}
	choice, onlyHeld := rapid.SampledFrom(choices).Draw(t, "choice"), l.order.Balance().Hold > 0
	if err := l.resolve(order.ResolveRequest{Resolution: choice.Resolution, Which: choice.Which}); err != nil {
		t.Fatalf("the choice %+v was refused: %v", choice, err)
	}
	switch choice.Resolution {
	case order.Refunded:
		if !onlyHeld {
			l.payByHand(t, choice.Stake.Minor)
		}
	case order.Charged:
		l.transferred -= choice.Stake.Minor
	case order.Acknowledged, order.NotCharged, order.SeparateRefund:
		l.acceptedLoss = true
	}
}

func (l *life) payByHand(t *rapid.T, minor int64) {
	if l.transferred += minor; l.atProvider()-l.transferred < 0 {
		t.Fatalf("the order had a person pay %d, although the shop held only %d", minor, l.atProvider()-l.transferred+minor)
	}
}

func (l *life) call(t *rapid.T) {
	before := l.paidOut
	if !l.desk.call(rapid.Bool().Draw(t, "refused")) {
		t.Skip()
	}
	// The payments cannot know of a transfer whose word is still on its way.
	if l.paidOut > before && len(l.toPayments) == 0 && l.atProvider()-l.transferred < 0 {
		t.Fatalf("the shop has paid out %d more than it took", l.transferred-l.atProvider())
	}
}

func (l *life) atTheProvider(t *rapid.T) {
	some := func(most int64) int64 {
		if most <= 0 {
			t.Skip()
		}
		return min(most, rapid.SampledFrom([]int64{30, 100, most}).Draw(t, "amount"))
	}
	switch kind := rapid.SampledFrom([]call.MovementKind{"refund", "refund-failed", "chargeback", "chargeback-reversed"}).Draw(t, "kind"); kind {
	case call.MovementRefund:
		l.happen(kind, some(l.atProvider()))
	case call.MovementChargeback:
		l.happen(kind, some(l.taken-l.disputed))
	case call.MovementChargebackReversed:
		l.happen(kind, some(l.disputed))
	default:
		l.fail(int(some(int64(len(l.standing)))) - 1)
	}
}

func (l *life) check(t *rapid.T) {
	net := l.net()
	if net.Tax < 0 || net.Tax > max(net.Minor, 0) {
		t.Fatalf("the journal nets to %d, with %d of tax", net.Minor, net.Tax)
	}
	for _, op := range l.payments.Ledger {
		if want, previewed := l.previewed[op.Part]; previewed && op.Attempt == 0 && op.Origin == payment.Called && op.Amount.Minor != want {
			t.Fatalf("%d was previewed, and %d is asked of the provider", want, op.Amount.Minor)
		}
	}
	if len(l.toPayments)+len(l.toOrder) > 0 {
		return
	}
	b, kept := l.order.Balance(), l.atProvider()-l.transferred
	underWay := l.payments.Ledger.Any(func(op *payment.Operation) bool { return l.payments.CallFor(op).Key != "" })
	switch due := b.Worth - kept - b.Held; {
	case net.Minor != kept || b.Kept() != kept || b.Due != due:
		t.Fatalf("the shop holds %d, but the journal nets to %d and the balance is %+v", kept, net.Minor, b)
	case underWay || l.order.Attention != "":
	case due < 0, due > 0 && !l.acceptedLoss:
		t.Fatalf("%d is due, and the order is %s with no flag and no call", due, l.order.Status)
	case !l.order.Status.Final():
		t.Fatalf("the order is stuck at %s", l.order.Status)
	}
	for part, want := range l.previewed {
		if asked := l.payments.Ledger.Any(func(op *payment.Operation) bool { return op.Part == part }); asked != (want > 0) {
			t.Fatalf("%d was previewed, and whether a refund was asked for is %t", want, asked)
		}
	}
}

func TestMoneyAddsUpAfterAnySequenceOfEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &life{desk: newDesk(anyPurchase(t), rapid.SampledFrom(flows).Draw(t, "flow")), previewed: map[string]int64{}}
		t.Repeat(map[string]func(*rapid.T){
			"":                l.check,
			"request":         l.request,
			"another request": l.request,
			"call":            l.call,
			"refuse all":      func(*rapid.T) { l.refuseAll() },
			"deliver one":     func(t *rapid.T) { l.deliver(rapid.Bool().Draw(t, "to the payments")) },
			"deliver all":     func(*rapid.T) { l.deliverAll() },
			"at the provider": l.atTheProvider,
			"a person":        l.decide,
			"retry or cancel": func(t *rapid.T) { rapid.SampledFrom([]func(){l.retry, l.retry, l.cancel}).Draw(t, "which")() },
		})
		l.finish()
		l.check(t)
	})
}

// hundred returns a desk with two units of 50.00, of which each has 10.00 of tax in it, after its checkout.
func hundred(flow message.Flow) *desk {
	bought := forTenDollars()
	bought.Items[0].Quantity, bought.Items[0].UnitPrice, bought.Items[0].Tax = 2, dollars(50), "20.00"
	bought.Total, bought.TaxIncluded = dollars(100), true
	return newDesk(bought, flow)
}

func (d *desk) refunds() string {
	var spelt []string
	for _, r := range d.order.Refunds() {
		spelt = append(spelt, fmt.Sprint(r.Cause, " ", r.Amount, " ", r.Status))
	}
	return strings.Join(spelt, ", ")
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) || (want == "" && fmt.Sprint(got) != "") {
		t.Errorf("%s: got %q, want %q", what, fmt.Sprint(got), want)
	}
}

func TestACancellationWaitsForARefundInPartAndRefundsOnlyTheRest(t *testing.T) {
	for _, flow := range flows {
		d := hundred(flow)
		must(d.ask(refund(30)))
		d.cancel()
		d.deliverAll()
		expect(t, "while both are under way", fmt.Sprint(d.order.Status, " ", d.refunds()), "CANCELLING refund 30.00 PENDING, cancellation 70.00 PENDING")
		d.finish()
		expect(t, "in the end", fmt.Sprint(d.order.Status, " ", d.paidOut, " ", d.net()), "CANCELLED 10000 {0 0}")
	}
}

// This is the worked example in docs/design/money.md.
func TestARetryAsksOnlyForWhatIsStillOwed(t *testing.T) {
	d := hundred(message.Choreography)
	must(d.ask(refund(30)))
	d.refuseAll()
	d.happen(call.MovementRefund, 1000)
	d.deliverAll()
	expect(t, "the flag", d.order.Attention, "owed 20.00 USD")
	d.retry()
	d.finish()
	expect(t, "the refunds", d.refunds(), "refund 30.00 FAILED, refund 20.00 SUCCEEDED, provider-refund 10.00 SUCCEEDED")
	expect(t, "the worth, the journal and the flag", fmt.Sprint(d.order.Worth(), " ", d.net(), d.order.Attention, "."), "7000 {7000 1400}.")
	d.cancel()
	d.finish()
	var rows []payment.Amount
	for _, row := range d.journal {
		rows = append(rows, row.Amount)
	}
	expect(t, "the journal", rows, "[{10000 2000} {-1000 -200} {-2000 -400} {-7000 -1400}]")
}

func TestARefundThatAPersonVouchedForCountsOnceOnlyOnTheirWord(t *testing.T) {
	for answer, want := range map[order.Resolution]string{order.SameRefund: "7000 {7000 1400}", order.SeparateRefund: "4000 {4000 800}"} {
		d := hundred(message.Choreography)
		must(d.ask(refund(30)))
		d.refuseAll()
		must(0, d.resolve(order.ResolveRequest{Resolution: order.Refunded}))
		d.deliverAll()
		d.happen(call.MovementRefund, 3000)
		d.deliverAll()
		expect(t, "before the answer", fmt.Sprint(d.order.Balance().Refunded, " ", d.order.Resolutions()), "6000 [same-refund separate-refund]")
		must(0, d.resolve(order.ResolveRequest{Resolution: answer}))
		d.finish()
		expect(t, string(answer), fmt.Sprint(d.order.Worth(), " ", d.net(), d.order.Attention, "."), want+".")
	}
}

func TestARefundThatAPersonNamesByItsReferenceCountsOnce(t *testing.T) {
	d := hundred(message.Orchestration)
	must(d.ask(refund(30)))
	d.refuseAll()
	must(0, d.resolve(order.ResolveRequest{Resolution: order.Refunded, Reference: "unasked-0"}))
	d.happen(call.MovementRefund, 3000) // The report overtakes the person's word.
	d.finish()
	expect(t, "the order", fmt.Sprint(d.refunds(), " ", d.order.Worth(), " ", d.net(), d.order.Attention, "."), "refund 30.00 SUCCEEDED 7000 {7000 1400}.")
}

func TestMoneyThatComesBackToACancelledOrderIsOwedAgain(t *testing.T) {
	for _, flow := range flows {
		d := hundred(flow)
		d.happen(call.MovementChargeback, 4000)
		d.deliverAll()
		d.cancel()
		d.finish()
		d.happen(call.MovementChargebackReversed, 4000)
		d.finish()
		expect(t, "after the dispute", fmt.Sprint(d.paidOut, " ", d.order.Attention), "6000 The customer is owed 40.00 USD, and no refund of that has been sent")
		expect(t, "the flag", d.order.Attention, "owed 40.00 USD")
		d.retry()
		d.finish()
		expect(t, "in the end", fmt.Sprint(d.order.Status, " ", d.net(), d.order.Attention, "."), "CANCELLED {0 0}.")
	}
}
