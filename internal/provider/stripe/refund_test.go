package stripe_test

import (
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/provider/stripe/stripetest"
)

// refunding is a refund after checkout, of a payment that is paidAndNowRefunding.
func (p payment) refunding(part string, keyVersion int, minor int64) *payment {
	id := call.ID{OrderID: "o", Part: part}
	p.request.Key, p.request.PartID = id.Key(call.Refund, keyVersion), id.PartID()
	p.request.Amount = money.Given(p.request.Purchase.Decimal(minor))
	return &p
}

func (p *payment) expectNet(want int64) {
	p.Helper()
	if got := p.fake.Net("o"); got != want {
		p.Errorf("Stripe holds %d, not %d", got, want)
	}
}

func TestEachPartIsRefundedOnceThroughLostRepliesAndForgottenKeys(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	first, second := p.refunding("1", 0, 120), p.refunding("2", 0, 120)
	p.fake.Fail("refund", stripetest.Fault{Status: 500, Acts: true})
	first.expectCalls(call.Unknown)
	p.fake.ExpireKeys()
	got := second.expectCalls(call.Done, call.Done).Reference + " " + first.expectCalls(call.Done).Reference
	got += " " + p.refunding("1", 1, 120).expectCalls(call.Done).Reference
	p.refunding("3", 0, 261).expectCalls(call.Refused)
	p.expectNet(260)

	p.request.Amount = "2.60"
	if got += " " + p.expectCalls(call.Done).Reference; got != "re_2 re_1 re_1 re_3" {
		t.Errorf("the references are %s", got)
	}
	p.refunding("4", 0, 1).expectCalls(call.Refused)
	p.expectNet(0)
}

func TestOnlyThePartWhoseRefundFailsLaterIsReopened(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	failing, standing := p.refunding("1", 0, 100), p.refunding("2", 0, 150)
	failing.expectCalls(call.Done)
	standing.expectCalls(call.Done)
	event := p.fake.FinishRefundOf(failing.request.PartID, false)
	if notice, _, err := p.provider.Notice(t.Context(), event.Body, event.Header); err != nil || notice.Part != "1" {
		t.Errorf("%+v, %v", notice, err)
	}
	failing.request.Intent, standing.request.Intent = call.Recheck, call.Recheck
	failing.expectCalls(call.Refused)
	standing.expectCalls(call.Done)

	again := p.refunding("1", 1, 100)
	again.request.Intent = call.Void
	again.expectCalls(call.Abandoned)
	again.request.Intent = call.Perform
	again.expectCalls(call.Done)
	p.expectNet(250)
}

func TestAPartDoesNotWaitForAnotherThatIsPending(t *testing.T) {
	p := newPayment(t, stripetest.PendingRefund, "5", "ISK")
	p.paidAndNowRefunding()
	p.refunding("1", 0, 1).expectCalls(call.Pending, call.Pending)
	p.refunding("2", 0, 2).expectCalls(call.Pending)
	p.expectNet(200)
}

func TestAPartThatStripeCannotExpressIsRefused(t *testing.T) {
	p := newPayment(t, "pm_card", "900", "MGA")
	p.paidAndNowRefunding()
	if outcome := p.refunding("1", 0, 150).expectCalls(call.Refused); outcome.Reason != message.AmountNotSupported {
		t.Errorf("%+v", outcome)
	}
	p.expectNet(900)
}

func TestACancellationSaysHowMuchWasLeftToRefund(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	p.fake.RefundInDashboard("o", 200)
	if outcome := p.expectCalls(call.Done, call.Done); outcome.Reference != "re_2" || outcome.Amount != "3.00" {
		t.Errorf("%+v", outcome)
	}
}

func TestAnIntentCarriesTheShopsReferenceEvenIfItsKeyWasUsedWithout(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	earlier := p.request
	earlier.OrderID, earlier.Purchase = "earlier", new(*p.request.Purchase)
	earlier.Purchase.Reference = ""
	p.provider.Call(t.Context(), earlier)
	p.expectCalls(call.Pending, call.Done)
	if got := p.fake.Metadata("o")["ordersaga_reference"]; got != "R-1" {
		t.Errorf("the reference is %q", got)
	}
}
