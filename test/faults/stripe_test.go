package faults

import (
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

type stripeShop struct {
	*rig.Shop
	stripe *stripetest.Server
}

func onStripe(t *testing.T, test func(stripeShop), flags ...string) {
	rig.Each(t, func(shop *rig.Shop) {
		s := stripeShop{Shop: shop, stripe: stripetest.New(shop)}
		s.With("--payment-provider=stripe", "--stripe-url="+s.stripe.URL, "--stall-after=100ms", "--payment-rate=0",
			"--stripe-secret-key="+stripetest.SecretKey, "--stripe-webhook-secret="+stripetest.WebhookSecret).With(flags...).LedgerAside()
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

func TestNothingShipsWhileStripeWaitsForTheCustomer(t *testing.T) {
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

func TestAPaymentThatIsProcessingIsAwaitedAndThenRefunded(t *testing.T) {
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

func TestAStored500AndExpiredKeysNeverChargeTwice(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.stripe.Fail("confirm", stripetest.Fault{Status: 500, Acts: true})
		s.ledger(s.Ends(s.pay("pm_card"), "FULFILLED").OrderID, "[succeeded 250 usd]")

		s.stripe.Fail("confirm", stripetest.Fault{Status: 500})
		s.ledger(s.fulfilled("pm_card"), "[succeeded 250 usd]")

		s.stripe.Fail("confirm", slices.Repeat([]stripetest.Fault{{Status: 500}}, 1000)...)
		id := s.Flagged(s.pay("pm_card"), "Stripe answered 500").OrderID
		s.Main.Kill()
		s.stripe.Recover()
		s.stripe.ExpireKeys()
		s.Start()
		s.ledger(s.Ends(id, "FULFILLED").OrderID, "[succeeded 250 usd]")
	})
}

func TestARefundThatFailsLaterReopensTheOrder(t *testing.T) {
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

func TestAnIntentThatIsPaidAfterAnOperatorGaveItUpIsRefunded(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.Await(s.pay(stripetest.NeedsAction), "waiting for 3-D Secure", func(o api.Order) bool { return o.PaymentAction != nil }).OrderID
		s.stripe.Revoke(true)
		s.Flagged(id, "the secret key is wrong")
		s.CLI(0, "orders", "resolve", id, "--as=not-charged")
		s.Ends(id, "CANCELLED PAYMENT_DECLINED")
		s.stripe.Revoke(false)
		s.deliver(s.stripe.FinishPayment(id, true))
		s.AwaitEvent(id, message.PaymentRefunded)
		s.ledger(id, "[succeeded 250 usd refund succeeded]")
	})
}

func TestARefusedStripeKeyPausesOrdersAndDeclinesNone(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.stripe.Revoke(true)
		id := s.pay("pm_card")
		s.Equal("the status", s.Flagged(id, "the secret key is wrong").Status, "PENDING_PAYMENT")
		s.stripe.Revoke(false)
		s.Ends(id, "FULFILLED")
	})
}

func (s stripeShop) fulfilled(method string) string {
	s.Helper()
	return s.Ends(s.pay(method), "FULFILLED").OrderID
}

func TestADashboardRefundThatFailsLaterReopensTheOrder(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.fulfilled("pm_card")
		s.deliver(s.stripe.RefundInDashboard(id, 250))
		s.Regret(id)
		s.Ends(id, "CANCELLED REQUESTED")
		s.deliver(s.stripe.FinishRefund(id, false))
		s.Equal("the status", s.Flagged(id, "owed 2.50 USD").Status, "CANCELLING")
		s.CLI(0, "orders", "retry", id)
		s.ledger(id, "[succeeded 250 usd refund failed refund succeeded]")
	})
}

func TestARefundThatADisputePreventsWarnsAgainstPayingByHand(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.fulfilled(stripetest.Disputed)
		s.Regret(id)
		attention := s.Flagged(id, "the bank has the money").Attention
		s.Equal("it warns, and owes nothing", []bool{strings.Contains(attention, "Do not pay"), strings.Contains(attention, "owed")}, "[true false]")
		resolve(s.Shop, "refunded", id)
		unflagged(s.Shop, id)
		s.ledger(id, "[succeeded 250 usd]")
	})
}

func TestAnErrorAboutTheStripeAccountIsAnOutage(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		for request, code := range map[string]string{"create": "testmode_charges_only", "confirm": "account_invalid"} {
			s.stripe.Fail(request, stripetest.Fault{Status: 400, Code: code}) // Stripe stores it under the key.
			s.ledger(s.fulfilled("pm_card"), "[succeeded 250 usd]")
		}
	})
}

func TestAWebhookOnlyPromptsALookUpOfOurOwnIntent(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		waiting := func() string {
			return s.Await(s.pay(stripetest.NeedsAction), "waiting for 3-D Secure", func(o api.Order) bool { return o.PaymentAction != nil }).OrderID
		}
		other, cheaper := waiting(), waiting()
		s.deliver(s.stripe.PayAnother(other))
		s.Regret(other)
		s.Ends(other, "CANCELLED REQUESTED")
		s.deliver(s.stripe.PayAnother(other))

		s.stripe.ChangeAmount(cheaper, 100)
		s.deliver(s.stripe.FinishPayment(cheaper, true))
		s.Equal("the status", s.Flagged(cheaper, "is not for this order's 2.50 USD").Status, "PENDING_PAYMENT")
		resolve(s.Shop, "not-charged", cheaper)
		s.Settled()
		s.ledger(other, "[canceled 250 usd succeeded 250 usd succeeded 250 usd]")
		s.Effects(other, "[]")
		s.Effects(cheaper, "[]")
	})
}

func TestStripesRateLimitFlagsNoOrder(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.stripe.Fail("create", slices.Repeat([]stripetest.Fault{{Status: 429, Code: "rate_limit"}}, 8)...)
		ids := s.Rush(8, func(n int) purchase.Draft {
			draft := oneA(n)
			draft.PaymentMethod = "pm_card"
			return draft
		})
		s.Settled()
		for _, id := range ids {
			s.Equal("it was flagged", slices.Contains(s.Trail(id), message.StepStalled), "false")
			s.ledger(id, "[succeeded 250 usd]")
		}
	})
}

func TestARefundThatStripeCompletesAfterOneByHandIsFlagged(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		id := s.fulfilled("pm_card")
		s.stripe.Fail("refund", stripetest.Fault{Status: 500})
		s.Regret(id)
		s.Flagged(id, "has not confirmed the refund")
		resolve(s.Shop, "refunded", id)
		s.AwaitEvent(id, message.StepConfirmed)
		s.deliver(s.stripe.CompleteRefund(id, call.Key(id, call.Refund, 0)))
		s.Flagged(id, "may have got it twice")
		s.ledger(id, "[succeeded 250 usd refund succeeded]")
		resolve(s.Shop, "refunded", id)
	})
}

func TestAnImportedOrderDoesNotWaitForAnAbsentCustomer(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		draft := oneA(1)
		draft.PaymentMethod, draft.Channel = stripetest.NeedsAction, purchase.ChannelImport
		s.ledger(s.Ends(s.Buy(draft), "CANCELLED PAYMENT_DECLINED").OrderID, "[canceled 250 usd]")
	})
}

func TestAnAmountThatStripeCannotExpressIsRefusedWithItsOwnReason(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		draft := oneA(1)
		draft.PaymentMethod, draft.Currency, draft.Items[0].UnitPrice.Units = "pm_card", "MGA", 500040
		o := s.Ends(s.Buy(draft), "CANCELLED AMOUNT_NOT_SUPPORTED")
		s.Equal("the detail", o.Detail, "Stripe cannot charge 5000.40 MGA: it has 0 decimal places for that currency")
		s.ledger(o.OrderID, "[]")
	})
}
