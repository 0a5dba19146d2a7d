package faults

import (
	"slices"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

type stripeShop struct {
	*rig.Shop
	stripe *stripetest.Server
}

func onStripe(t *testing.T, test func(stripeShop)) {
	rig.Each(t, func(shop *rig.Shop) {
		s := stripeShop{Shop: shop, stripe: stripetest.New(shop)}
		s.With("--payment-provider=stripe", "--stripe-url="+s.stripe.URL, "--stall-after=100ms",
			"--stripe-secret-key="+stripetest.SecretKey, "--stripe-webhook-secret="+stripetest.WebhookSecret).LedgerAside()
		s.Provider.PaidElsewhere(func(id string) bool { return slices.Contains(s.stripe.Ledger(id), "succeeded 250 usd") })
		open(shop)
		test(s)
		s.Settled()
	}, rig.Embedded)
}

func (s stripeShop) pay(method string) string {
	draft := oneA(1)
	draft.PaymentMethod = method
	return s.Buy(draft)
}

func (s stripeShop) deliver(events ...stripetest.Webhook) {
	s.Helper()
	for _, event := range events {
		s.Equal("a webhook", s.HTTP("POST", "/webhooks/stripe", string(event.Body), "Stripe-Signature", event.Header.Get("Stripe-Signature")).Status, "200")
	}
}

func (s stripeShop) ledger(id, want string) {
	s.Helper()
	s.Until("Stripe's ledger", func() any { return s.stripe.Ledger(id) }, want)
}

func TestP12_NothingShipsWhileStripeWaitsForTheCustomer(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		var ids []string
		for range 3 {
			o := s.Await(s.pay(stripetest.NeedsAction), "waiting for 3-D Secure", func(o api.Order) bool { return o.PaymentAction != nil })
			s.Equal("the action", []any{o.Status, o.PaymentAction.Type, o.PaymentAction.ClientSecret != ""}, "[PENDING_PAYMENT use_stripe_sdk true]")
			ids = append(ids, o.OrderID)
		}
		s.deliver(s.stripe.FinishPayment(ids[0], true), s.stripe.FinishPayment(ids[1], false))
		s.Regret(ids[2])
		for i, ending := range []string{"FULFILLED", "CANCELLED PAYMENT_DECLINED", "CANCELLED REQUESTED"} {
			s.Ends(ids[i], ending)
			s.ledger(ids[i], []string{"[succeeded 250 usd]", "[canceled 250 usd]", "[canceled 250 usd]"}[i])
		}
	})
}

func TestP12_APaymentThatIsProcessingIsAwaitedAndThenRefunded(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.pay(stripetest.Processing)
		s.ledger(id, "[processing 250 usd]")
		s.Regret(id)
		s.Until("cancellations tried", func() any { return len(s.stripe.Keys("cancel")) > 0 }, "true")
		s.stripe.FinishPayment(id, true) // No webhook comes.
		s.Ends(id, "CANCELLED REQUESTED")
		s.ledger(id, "[succeeded 250 usd refund succeeded]")
		s.Effects(id, "[]")
	})
}

func TestP12_AStored500AndExpiredKeysNeverChargeTwice(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.stripe.Fail("confirm", stripetest.Fault{Status: 500, Acts: true})
		s.ledger(s.Ends(s.pay("pm_card"), "FULFILLED").OrderID, "[succeeded 250 usd]")

		s.stripe.Fail("confirm", stripetest.Fault{Status: 500})
		id := s.Flagged(s.pay("pm_card"), "Stripe answered 500").OrderID
		s.Main.Kill()
		s.stripe.ExpireKeys()
		s.Start()
		s.ledger(s.Ends(id, "FULFILLED").OrderID, "[succeeded 250 usd]")
	})
}

func TestP12_ARefundThatFailsLaterReopensTheOrder(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.Provider.Always(call.Book, providertest.Refuse)
		id := s.Ends(s.pay("pm_card"), "CANCELLED SHIPPING_REFUSED").OrderID
		succeeded, failed := s.stripe.FinishRefund(id, true), s.stripe.FinishRefund(id, false)
		s.Equal("a forged webhook", s.HTTP("POST", "/webhooks/stripe", string(failed.Body)).Status, "400")
		s.deliver(failed, succeeded, failed)
		s.Equal("the status", s.Flagged(id, "owed 2.50 USD").Status, "CANCELLING")

		s.CLI(0, "orders", "retry", id)
		s.Ends(id, "CANCELLED SHIPPING_REFUSED")
		s.deliver(failed)
		s.Equal("refunded", s.Settled().Payments.Refunded, "1")
		s.ledger(id, "[succeeded 250 usd refund failed refund succeeded]")
	})
}

func TestP12_AnIntentThatIsPaidAfterAnOperatorGaveItUpIsRefunded(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.Await(s.pay(stripetest.NeedsAction), "waiting for 3-D Secure", func(o api.Order) bool { return o.PaymentAction != nil }).OrderID
		s.stripe.Revoke(true)
		s.Flagged(id, "the secret key is wrong")
		s.CLI(0, "orders", "resolve", id, "--as=not-charged")
		s.Ends(id, "CANCELLED PAYMENT_DECLINED")
		s.stripe.Revoke(false)
		s.deliver(s.stripe.FinishPayment(id, true))
		s.Hears(id, message.PaymentRefunded)
		s.ledger(id, "[succeeded 250 usd refund succeeded]")
	})
}

func TestP12_ARefusedKeyPausesOrdersAndDeclinesNone(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.stripe.Revoke(true)
		id := s.pay("pm_card")
		s.Equal("the status", s.Flagged(id, "the secret key is wrong").Status, "PENDING_PAYMENT")
		s.stripe.Revoke(false)
		s.Ends(id, "FULFILLED")
	})
}
