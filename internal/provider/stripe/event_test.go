package stripe_test

import (
	"errors"
	"reflect"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/stripe/stripetest"
)

func TestAThinEventSaysAllThatItsSnapshotDoes(t *testing.T) {
	p := newPayment(t, stripetest.NeedsAction, "5", "USD")
	p.expectCalls(call.Pending, call.Pending)
	expectSame := func(event stripetest.Webhook) {
		t.Helper()
		if snapshot, thin := p.notice(event), p.notice(event.Thin()); !reflect.DeepEqual(snapshot, thin) {
			t.Errorf("the snapshot says %+v, and the thin event %+v", snapshot, thin)
		}
	}
	expectSame(p.fake.FinishPayment("o", true))
	p.request.Operation, p.request.Reference = call.Refund, "pi_1"
	p.refunding("1", 0, 50).expectCalls(call.Done)
	expectSame(p.fake.FinishRefundOf("re_1", false))
	expectSame(p.fake.RefundInDashboard("o", 100))
	disputed := p.fake.Dispute("o", 400)
	expectSame(disputed)

	p.fake.Fail("retrieve", stripetest.Fault{Status: 500})
	thin := disputed.Thin()
	if _, _, err := p.provider.Notice(t.Context(), thin.Body, thin.Header); err == nil || errors.Is(err, call.ErrUnusableNotice) {
		t.Errorf("Stripe would not send the event again after %v", err)
	}
}

func TestAnEventThatCannotBeUsedIsToldFromOneAboutAnotherProgramsPayment(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	stranger := p.fake.PayStranger(100, nil)
	for name, c := range map[string]struct {
		event    stripetest.Webhook
		unusable bool
	}{
		"another program's payment":    {stranger, false},
		"the same, as a thin event":    {stranger.Thin(), false},
		"another kind of object":       {stripetest.ThinEvent("v1.customer.created", "customer", "cus_1"), true},
		"a dispute of another account": {stripetest.ThinEvent("v1.charge.dispute.created", "dispute", "du_9"), true},
		"no object":                    {stripetest.ThinEvent("v1.charge.dispute.created", "dispute", ""), true},
	} {
		_, relevant, err := p.provider.Notice(t.Context(), c.event.Body, c.event.Header)
		if relevant || (err != nil) != c.unusable || errors.Is(err, call.ErrUnusableNotice) != c.unusable {
			t.Errorf("%s: %v, %v", name, relevant, err)
		}
	}
}
