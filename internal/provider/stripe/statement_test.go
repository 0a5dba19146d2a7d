package stripe_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/stripe"
	"ordersaga/internal/provider/stripe/stripetest"
)

func (p *payment) expectMovements(got []call.Movement, want ...string) {
	p.Helper()
	var words []string
	for _, m := range got {
		words = append(words, fmt.Sprint(m.Kind, " ", m.OrderID, " ", m.Reference, " ", m.Amount))
		if time.Since(m.Time).Abs() > time.Hour {
			p.Errorf("%+v is not dated when the money moved", m)
		}
	}
	if !slices.Equal(words, want) {
		p.Errorf("the movements are\n%q, not\n%q", words, want)
	}
}

// lastHour is the statement, oldest first.
func (p *payment) lastHour() (movements []call.Movement) {
	p.Helper()
	for movement, err := range p.provider.Statement(p.Context(), time.Now().Add(-time.Hour)) {
		if err != nil {
			p.Fatal(err)
		}
		movements = append(movements, movement)
	}
	slices.Reverse(movements)
	return movements
}

func (p *payment) notice(event stripetest.Webhook) call.Notice {
	p.Helper()
	notice, relevant, err := p.provider.Notice(p.Context(), event.Body, event.Header)
	if err != nil || !relevant || notice.OrderID != "o" || notice.Reference != "pi_1" {
		p.Fatalf("%+v, %v, %v", notice, relevant, err)
	}
	return notice
}

func TestAStatementHasWhatMovedInThePeriodHoweverOldItsPaymentIs(t *testing.T) {
	p := newPayment(t, "pm_card", "9", "ISK").holding()
	p.expectMovements(p.lastHour())
	p.then(call.Capture, call.Perform, "8").expectCalls(call.Done)
	p.then(call.Refund, call.Perform, "").refunding("1", 0, 1).expectCalls(call.Done)
	p.fake.Inquire("o", 800)
	p.fake.Dispute("o", 300)
	p.expectMovements(p.lastHour(), "charge o pi_1 8 ISK", "refund o re_1 1 ISK", "chargeback o du_2 3 ISK")

	p.fake.Backdate(90 * 24 * time.Hour)
	p.fake.FinishRefundOf("re_1", false)
	p.fake.CloseDispute("o", true)
	p.fake.RefundInDashboard("o", 200)
	p.expectMovements(p.lastHour(), "refund-failed o re_1 1 ISK", "chargeback-reversed o du_2 3 ISK", "refund o re_2 2 ISK")
}

func TestAStatementHasARefundOnlyOnceItHasEnded(t *testing.T) {
	p := newPayment(t, stripetest.PendingRefund, "5", "USD")
	p.paidAndNowRefunding()
	p.expectCalls(call.Pending)
	p.expectMovements(p.lastHour(), "charge o pi_1 5.00 USD")
	p.fake.FinishRefund("o", true)
	p.expectMovements(p.lastHour(), "charge o pi_1 5.00 USD", "refund o "+p.expectCalls(call.Done).Reference+" 5.00 USD")
}

func TestAStatementLeavesOutOtherProgramsAndDeploymentsButNotTheFirstReleasesPayments(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.connect(stripe.Config{BaseURL: p.fake.URL, Deployment: "ours"})
	p.paidAndNowRefunding()
	p.expectCalls(call.Done)
	p.fake.PayStranger(100, nil)
	p.fake.PayStranger(200, map[string]string{"ordersaga_order_id": "unmarked"})
	p.fake.PayStranger(300, map[string]string{"ordersaga_order_id": "theirs", "ordersaga_deployment": "other"})
	p.fake.RefundInDashboard("theirs", 100)
	p.expectMovements(p.lastHour(), "charge o pi_1 5.00 USD", "refund o re_1 5.00 USD", "charge unmarked pi_3 2.00 USD")
	p.connect(stripe.Config{BaseURL: p.fake.URL, Deployment: "other"})
	// Our own refund has no mark, as in the first release. Reconciliation leaves it out, since it knows no such order.
	p.expectMovements(p.lastHour(), "refund o re_1 5.00 USD", "charge unmarked pi_3 2.00 USD", "charge theirs pi_4 3.00 USD", "refund theirs re_2 1.00 USD")
}

func TestAStatementIsReadAPageAtATimeAndEndsWithAnErrorInAnOutage(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	var want []string
	for i := 1; i <= 250; i++ {
		p.fake.PayStranger(100, map[string]string{"ordersaga_order_id": "o"})
		want = append(want, fmt.Sprint("charge o pi_", i, " 1.00 USD"))
	}
	for range p.provider.Statement(t.Context(), time.Time{}) {
		break
	}
	p.fake.Fail("statement", stripetest.Fault{Status: 429, Code: "rate_limit"})
	if p.expectMovements(p.lastHour(), want...); len(p.fake.Keys("statement")) != 1+1+3 {
		t.Errorf("%d requests", len(p.fake.Keys("statement")))
	}
	var read int
	var last error
	for _, last = range p.provider.Statement(t.Context(), time.Time{}) {
		read++
		p.fake.Revoke(true)
	}
	if read != 101 || last == nil || strings.Contains(last.Error(), stripetest.SecretKey) {
		t.Errorf("it ended after %d with %v", read, last)
	}
}

func TestAnyWebhookOfADashboardRefundOrADisputeTellsAllThatOthersHaveDone(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	p.refunding("1", 0, 50).expectCalls(call.Done)
	inquiry := p.fake.Inquire("o", 500)
	p.expectMovements(p.notice(inquiry).Movements)

	refunded := p.fake.RefundInDashboard("o", 100)
	p.expectMovements(p.notice(refunded).Movements, "refund o re_2 1.00 USD")
	failed, disputed := p.fake.FinishRefundOf("re_2", false), p.fake.Dispute("o", 450)
	if outcome := p.refunding("2", 0, 50).expectCalls(call.Refused); outcome.Reason != message.Disputed {
		t.Errorf("%+v", outcome)
	}
	lost, won := p.fake.CloseDispute("o", false), p.fake.CloseDispute("o", true)
	for _, event := range []stripetest.Webhook{won, lost, disputed, failed, refunded, inquiry, won} {
		p.expectMovements(p.notice(event).Movements,
			"refund o re_2 1.00 USD", "refund-failed o re_2 1.00 USD", "chargeback o du_2 4.50 USD", "chargeback-reversed o du_2 4.50 USD")
	}
	p.expectMovements(p.notice(p.fake.FinishRefundOf("re_1", true)).Movements)
}

func TestAWebhookWhoseLookUpFailsIsAnErrorSoThatStripeSendsItAgain(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	event := p.fake.Dispute("o", 500)
	for _, request := range []string{"retrieve", "list", "disputes"} {
		p.fake.Fail(request, stripetest.Fault{Status: 500})
		if _, relevant, err := p.provider.Notice(t.Context(), event.Body, event.Header); err == nil || relevant {
			t.Errorf("a failed %s went unnoticed", request)
		}
	}
}
