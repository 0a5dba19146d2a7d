package stripe_test

import (
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/provider/stripe/stripetest"
)

// holding authorises the payment, so that the requests made with then have its reference.
func (p *payment) holding() *payment {
	p.request.Operation = call.Authorize
	p.request.Reference, p.request.Checkpoint = p.expectCalls(call.Pending, call.Done).Reference, ""
	return p
}

func (p payment) then(operation call.Operation, intent call.Intent, amount money.Optional) *payment {
	p.request.Operation, p.request.Key, p.request.Intent, p.request.Amount = operation, string(operation), intent, amount
	return &p
}

func TestAHoldTakesNoMoneyAndSaysWhenItExpiresAlsoAfterALostReply(t *testing.T) {
	for _, faults := range [][]stripetest.Fault{nil, {{Status: 500, Acts: true}}} {
		p := newPayment(t, "pm_card", "5", "USD")
		p.request.Operation = call.Authorize
		p.fake.HoldFor(100 * time.Hour)
		p.fake.Fail("confirm", faults...)
		if p.expectCalls(call.Pending); faults != nil {
			p.expectCalls(call.Unknown)
			p.fake.ExpireKeys()
			p.request.Intent = call.Abandon
		}
		if held := p.expectCalls(call.Done); held.Reference != "pi_1" || time.Until(held.ExpiresAt).Round(time.Hour) != 100*time.Hour {
			t.Errorf("%+v", held)
		}
		p.expectLedger("requires_capture 500 usd")
		p.expectNet(0)
	}
}

func TestTheWebhookOfAHoldIsThatOfACharge(t *testing.T) {
	p := newPayment(t, stripetest.NeedsAction, "5", "USD")
	p.request.Operation = call.Authorize
	p.expectCalls(call.Pending, call.Pending)
	if notice := p.notice(p.fake.FinishPayment("o", true)); notice.Operation != call.Charge || notice.Status != call.Done {
		t.Errorf("%+v", notice)
	}
	p.expectCalls(call.Done)
}

func TestAPartOfAHoldIsCapturedOnceThroughFailuresAndThenRefunded(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "ISK").holding()
	p.then(call.Capture, call.Void, "3").expectCalls(call.Abandoned)
	p.fake.Fail("capture", stripetest.Fault{Status: 500}, stripetest.Fault{Status: 400, Code: "charge_already_captured"},
		stripetest.Fault{Status: 500, Acts: true})
	captured := p.then(call.Capture, call.Perform, "3").expectCalls(call.Unknown, call.Unknown, call.Unknown, call.Done, call.Done)
	if captured != (call.Outcome{Status: call.Done, Reference: "pi_1"}) || len(p.fake.Keys("capture")) != 3 {
		t.Errorf("%+v after %d captures", captured, len(p.fake.Keys("capture")))
	}
	p.then(call.Capture, call.Void, "3").expectCalls(call.Done)
	p.then(call.Release, call.Perform, "").expectCalls(call.Refused)
	p.expectNet(300)
	p.then(call.Refund, call.Perform, "3").expectCalls(call.Done)
	p.expectNet(0)
}

func TestACaptureThatAPersonHasMadeSaysHowMuchItTook(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD").holding()
	p.fake.CaptureInDashboard("o", 450)
	if outcome := p.then(call.Capture, call.Perform, "").expectCalls(call.Done); outcome.Amount != "4.50" {
		t.Errorf("%+v", outcome)
	}
}

func TestAPartlyCapturedPaymentThatAPersonRefundedStaysRefundedDespiteAnEarlierFailure(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD").holding()
	p.then(call.Capture, call.Perform, "3.00").expectCalls(call.Done)
	p.fake.RefundInDashboard("o", 300)
	p.fake.FinishRefund("o", false)
	p.then(call.Refund, call.Recheck, "3.00").expectCalls(call.Refused)
	p.fake.RefundInDashboard("o", 300)
	p.then(call.Refund, call.Recheck, "3.00").expectCalls(call.Done)
}

func TestAHoldIsReleasedOnceAndCanThenNotBeCaptured(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD").holding()
	p.then(call.Release, call.Void, "").expectCalls(call.Abandoned)
	p.fake.Fail("cancel", stripetest.Fault{Status: 500}, stripetest.Fault{Status: 500, Acts: true})
	p.then(call.Release, call.Perform, "").expectCalls(call.Unknown, call.Unknown, call.Done, call.Done)
	p.then(call.Capture, call.Perform, "").expectCalls(call.Refused)
	p.expectLedger("canceled 500 usd")
}

func TestAnExpiredHoldIsRefusedAtCaptureAndCountsAsReleased(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD").holding()
	p.fake.ExpireHold("o")
	if outcome := p.then(call.Capture, call.Perform, "").expectCalls(call.Refused); !strings.Contains(outcome.Detail, "expired") {
		t.Errorf("%+v", outcome)
	}
	p.then(call.Release, call.Perform, "").expectCalls(call.Done)
	p.expectNet(0)
}

func TestACaptureThatTheBankDeclinesOrThatNamesNoHoldIsRefused(t *testing.T) {
	p := newPayment(t, stripetest.CaptureDeclined, "5", "USD").holding()
	p.then(call.Capture, call.Perform, "").expectCalls(call.Refused)
	p.request.Reference = ""
	p.then(call.Capture, call.Perform, "").expectCalls(call.Refused)
	p.then(call.Release, call.Perform, "").expectCalls(call.Refused)
	p.expectLedger("requires_capture 500 usd")
}
