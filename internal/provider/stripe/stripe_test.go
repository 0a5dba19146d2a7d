package stripe_test

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/stripe"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/internal/wire"
	"ordersaga/internal/wire/iso4217"
	"ordersaga/test/testenv"
)

// payment plays the engine's part for one order: it keeps the checkpoint and the reference.
type payment struct {
	*testing.T
	fake     *stripetest.Server
	provider *stripe.Provider
	request  call.Request
}

func newPayment(t *testing.T, method, price, currency string) *payment {
	p := &payment{T: t, fake: stripetest.New(t)}
	p.connect(stripe.Config{BaseURL: p.fake.URL})
	bought, err := wire.ParsePurchase(fmt.Appendf(nil, `{"customerId":"c","reference":"R-1","paymentMethod":%q,"paymentCustomer":"cus_1","currency":%q,
		"items":[{"sku":"A","quantity":1,"unitPrice":%s}]}`, method, currency, price), iso4217.Find)
	if err != nil {
		t.Fatal(err)
	}
	p.request = call.Request{Operation: call.Charge, Key: "charge", OrderID: "o", Purchase: &bought}
	return p
}

func (p *payment) connect(config stripe.Config) {
	config.SecretKey, config.WebhookSecret = stripetest.SecretKey, stripetest.WebhookSecret
	var err error
	if p.provider, err = stripe.New(config); err != nil {
		p.Fatal(err)
	}
}

func (p *payment) expectCalls(statuses ...call.Status) (outcome call.Outcome) {
	p.Helper()
	for i, want := range statuses {
		if outcome = p.provider.Call(p.Context(), p.request); outcome.Status != want {
			p.Fatalf("call %d ended %+v, not %s", i+1, outcome, want)
		}
		if p.request.Checkpoint == "" {
			p.request.Checkpoint = outcome.Checkpoint
		}
	}
	return outcome
}

func (p *payment) paidAndNowRefunding() {
	paid := p.expectCalls(call.Pending, call.Done)
	p.request = call.Request{Operation: call.Refund, Key: "refund", OrderID: "o", Purchase: p.request.Purchase, Reference: paid.Reference}
}

func (p *payment) expectLedger(want ...string) {
	p.Helper()
	if got := p.fake.Ledger("o"); !slices.Equal(got, want) {
		p.Errorf("Stripe has %q, not %q", got, want)
	}
}

func TestAmountsAreInStripesOwnMinorUnits(t *testing.T) {
	for order, want := range map[[2]string]string{
		{"12.50", "USD"}: "1250 usd", {"500", "JPY"}: "500 jpy", {"5", "ISK"}: "500 isk", {"5", "UGX"}: "500 ugx",
		{"18.600", "KWD"}: "18600 kwd", {"900.00", "MGA"}: "900 mga",
	} {
		p := newPayment(t, "pm_card", order[0], order[1])
		p.expectCalls(call.Pending)
		p.expectLedger("requires_confirmation " + want)
		p.expectCalls(call.Done, call.Done)
		p.expectLedger("succeeded " + want)
	}
}

func TestWhatStripeCouldNeverChargeIsRefused(t *testing.T) {
	for _, order := range [][3]string{{"pm_card", "0.10", "USD"}, {"", "5", "USD"}, {"pm_card", "900.50", "MGA"}} {
		p := newPayment(t, order[0], order[1], order[2])
		p.expectCalls(call.Refused)
		p.expectLedger()
	}
}

func TestADeclinedIntentIsCancelledBeforeItIsReportedRefused(t *testing.T) {
	p := newPayment(t, stripetest.Declined, "5", "USD")
	p.fake.Fail("cancel", stripetest.Fault{Status: 500})
	if outcome := p.expectCalls(call.Pending, call.Unknown, call.Refused, call.Refused); outcome.Detail != "the card was declined" {
		t.Errorf("%+v", outcome)
	}
	p.expectLedger("canceled 500 usd")
}

func TestAnUnknownConfirmationIsSettledByLookUpAfterItsKeyHasExpired(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.fake.Fail("confirm", stripetest.Fault{Status: 500, Acts: true})
	p.expectCalls(call.Pending, call.Unknown)
	p.fake.ExpireKeys()
	p.expectCalls(call.Done)
	p.expectLedger("succeeded 500 usd")
	if keys := p.fake.Keys("confirm"); len(keys) != 1 {
		t.Errorf("confirmed with %q", keys)
	}
}

func TestTroubleIsUnknownAndIsAskedAgainWithTheSameKey(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.fake.Fail("confirm", stripetest.Fault{Status: 409}, stripetest.Fault{Status: 429}, stripetest.Fault{Status: 500})
	p.expectCalls(call.Pending, call.Unknown, call.Unknown, call.Unknown)
	p.fake.ExpireKeys()
	p.expectCalls(call.Done)
	if keys := p.fake.Keys("confirm"); len(keys) != 4 || len(slices.Compact(keys)) != 1 {
		t.Errorf("confirmed with %q", keys)
	}
}

func TestAStoredFailureOfTheCreationDoesNotHoldTheOrderForADay(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.fake.Fail("create", stripetest.Fault{Status: 500, Acts: true})
	p.expectCalls(call.Unknown, call.Pending, call.Done)
	p.expectLedger("requires_confirmation 500 usd", "succeeded 500 usd")
}

func TestARefusedKeyIsAnOutageThatDoesNotShowTheKey(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.fake.Fail("create", stripetest.Fault{Status: 403})
	p.expectCalls(call.Unknown)
	p.fake.Revoke(true)
	if outcome := p.expectCalls(call.Unknown); strings.Contains(outcome.Detail, stripetest.SecretKey) {
		t.Errorf("%+v", outcome)
	}
}

func TestAPaymentThatCannotBeCalledOffIsAwaited(t *testing.T) {
	p := newPayment(t, stripetest.Processing, "5", "USD")
	p.expectCalls(call.Pending, call.Pending)
	p.request.Intent = call.Abandon
	p.expectCalls(call.Pending)
	p.fake.FinishPayment("o", true)
	p.expectCalls(call.Done)
}

func TestAnUnknownRefundIsFoundAfterItsKeyHasExpired(t *testing.T) {
	p := newPayment(t, stripetest.PendingRefund, "5", "USD")
	p.paidAndNowRefunding()
	p.fake.Fail("refund", stripetest.Fault{Status: 500, Acts: true})
	p.expectCalls(call.Unknown)
	p.fake.ExpireKeys()
	p.expectCalls(call.Pending)
	p.fake.FinishRefund("o", true)
	p.expectCalls(call.Done)
	p.request.Key = "another round"
	p.expectCalls(call.Done)
	p.expectLedger("succeeded 500 usd", "refund succeeded")
}

func TestAWebhookCountsOnlyWithItsSignature(t *testing.T) {
	p := newPayment(t, "pm_card", "5", "USD")
	p.paidAndNowRefunding()
	p.expectCalls(call.Done)
	event := p.fake.FinishRefund("o", false)
	notice, relevant, err := p.provider.Notice(t.Context(), event.Body, event.Header)
	want := call.Notice{OrderID: "o", Operation: call.Refund, Status: call.Refused, Reference: "pi_1", FailedRefund: "re_1"}
	if err != nil || !relevant || !reflect.DeepEqual(notice, want) {
		t.Errorf("%+v, %v, %v", notice, relevant, err)
	}
	if _, relevant, err := p.provider.Notice(t.Context(), append(event.Body, ' '), event.Header); err == nil || relevant {
		t.Error("a changed body was taken")
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// stripe-mock checks each request against Stripe's OpenAPI description, but keeps no state. So it
// gets a copy of every request that the fake answers.
func TestStripeMockAcceptsTheShapeOfEveryRequest(t *testing.T) {
	address := testenv.FreeAddress(t)
	mock := exec.CommandContext(t.Context(), testenv.Tool(t, "stripe-mock"), "-http-addr", address, "-https-addr", "127.0.0.1:0")
	if err := mock.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Wait() })
	testenv.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err
	})
	checked := map[string]bool{}
	tee := roundTripper(func(r *http.Request) (*http.Response, error) {
		copied := r.Clone(r.Context())
		copied.URL.Host = address
		if r.GetBody != nil {
			copied.Body, _ = r.GetBody()
		}
		response, err := http.DefaultTransport.RoundTrip(copied)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		checked[r.Method+" "+r.URL.Path] = true
		if response.StatusCode != http.StatusOK {
			t.Errorf("stripe-mock answers %s %s with %s", r.Method, r.URL, response.Status)
		}
		return http.DefaultTransport.RoundTrip(r)
	})
	paid, declined := newPayment(t, "pm_card", "5", "USD"), newPayment(t, stripetest.Declined, "5", "USD")
	paid.connect(stripe.Config{BaseURL: paid.fake.URL, Transport: tee})
	declined.connect(stripe.Config{BaseURL: declined.fake.URL, Transport: tee})
	paid.paidAndNowRefunding()
	paid.refunding("1", 0, 100).expectCalls(call.Done)
	paid.expectCalls(call.Done)
	declined.expectCalls(call.Pending, call.Refused)
	held := newPayment(t, "pm_card", "5", "USD")
	held.connect(stripe.Config{BaseURL: held.fake.URL, Transport: tee, Deployment: "d"})
	held.holding().then(call.Capture, call.Perform, "3.00").expectCalls(call.Done)
	held.notice(held.fake.RefundInDashboard("o", 100).Thin())
	held.notice(held.fake.Dispute("o", 300).Thin())
	debited := newPayment(t, stripetest.NewBankAccount, "5", "USD")
	debited.connect(stripe.Config{BaseURL: debited.fake.URL, Transport: tee})
	debited.request.Purchase.Email = "zoe@example.com"
	debited.request.Purchase.ShippingAddress = []byte(`{"name":"Zoë Ash","phone":"0113 496 0000","line1":"1 Elm St","line2":"Flat 2",
		"city":"Leeds","state":"West Yorkshire","zip":"LS1 1AA","country":"GB"}`)
	debited.expectCalls(call.Pending, call.Pending)
	for range 100 {
		held.fake.PayStranger(100, nil) // So that there is a second page.
	}
	held.lastHour()
	if len(checked) != 11 {
		t.Errorf("checked only %v", checked)
	}
}
