package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

// loseAllSince stops the shop, and starts it again from a backup.
func loseAllSince(s *rig.Shop, file string) {
	s.Helper()
	s.Main.Stop()
	s.MoveTo(s.Platform)
	s.Equal("restore names the moment", strings.Contains(s.Restore(0, file).Err, "Every change since 20"), "true")
	s.Start().Says(`"lostFrom":"20`)
}

func placeAs(s *rig.Shop, key string, draft purchase.Draft) string {
	s.Helper()
	placement, err := s.Place(s.Context(), key, draft)
	s.Must(err)
	return placement.OrderID
}

func TestOrdersThatAreSentAgainAfterARestoreGetTheirIDsBackAndAreChargedOnce(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		forRestores(s.WithAllCapabilities())
		open(s)
		file, ids := s.Backup(), make([]string, 20)
		for n := range ids {
			ids[n] = placeAs(s, fmt.Sprint("cart-", n), oneA(n))
		}
		s.Settled()

		s.Provider.FailStatement(http.StatusBadGateway) // The first order must wait for the records.
		loseAllSince(s, file)
		for n, id := range ids {
			s.Equal("the id", placeAs(s, fmt.Sprint("cart-", n), oneA(n)), id)
		}
		s.Equal("the orders", s.Settled().Orders, "map[CANCELLED:0 FULFILLED:20]")
		for _, id := range ids {
			s.Effects(id, "[charge book]")
			s.Equal("attention", s.Ends(id, "FULFILLED").Attention, "")
		}
		s.Equal("the orders at the provider", len(s.Provider.Orders()), "20")
		s.Equal("differences", s.Differences(), "[]")
		s.Equal("what is still lost", strings.Contains(s.HTTP("GET", "/recovery", "").Body, `"lostOrders":0`), "true")
	}, everywhere...)
}

func TestAnOrderWhoseMoneyMovedAfterTheBackupGetsNoRefundOrDispatchUntilItIsMended(t *testing.T) {
	rig.Each(t, func(s *rig.Shop) {
		forRestores(s.WithAllCapabilities().With("--dispatch=reported"))
		open(s)
		s.Stock("B", 10)
		returned, cancelled, disputed, dashboard := s.Buy(rig.TaxedBasket("a")), s.Buy(oneA(1)), s.Buy(oneA(2)), s.Buy(oneA(3))
		s.Settled()
		s.Report(returned, "shipments", "")
		file := s.Backup()
		const oneBack = `{"lines":[{"line":1,"quantity":1}]}`
		s.Report(returned, "returns", oneBack)
		s.Regret(cancelled)
		s.Settled()
		s.Provider.Plant(call.MovementChargeback, disputed, 250)
		s.Provider.Plant(call.MovementRefund, dashboard, 100)

		loseAllSince(s, file)
		s.Flagged(returned, "the restored books lack: the refund")
		s.Equal("another refund", s.Ask(returned, "refunds", `{"amount":5}`).Status, "409")
		s.Report(returned, "returns", oneBack) // It has a new key, as it would in the console.
		s.Equal("attention", s.Money(returned, "39.20 captured, 9.43 refunded, 0.00 disputed").Attention, "")

		s.Equal("the dispatch", s.Flagged(cancelled, "the restored books lack").Dispatch, "BLOCKED")
		s.Equal("a shipment", s.Ask(cancelled, "shipments", "").Status, "409")
		s.CLI(2, "orders", "unblock", cancelled)
		s.CLI(0, "orders", "resolve", cancelled, "--as=not-shipped")
		s.Regret(cancelled)
		s.Ends(cancelled, "CANCELLED REQUESTED")

		s.Equal("the dispatch", s.Money(disputed, "2.50 captured, 0.00 refunded, 2.50 disputed").Dispatch, "BLOCKED")
		s.CLI(0, "orders", "resolve", dashboard, "--as=recorded")
		s.Equal("the dispatch", s.Money(dashboard, "2.50 captured, 1.00 refunded, 0.00 disputed").Dispatch, "NONE")

		s.Settled()
		s.Effects(returned, "[charge book refund-part]")
		s.Effects(cancelled, "[charge book cancel refund]")
		s.Effects(dashboard, "[charge book]")
		s.Equal("differences", s.Differences(), "[]")
	}, everywhere...)
}

func TestAnOrderThatIsCancelledAsSoonAsItIsSentAgainGetsItsFirstChargeBack(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		forRestores(s)
		open(s)
		file := s.Backup()
		first := s.Ends(placeAs(s, "cart", oneA(1)), "FULFILLED").OrderID

		loseAllSince(s, file)
		s.Provider.Always(call.Charge, providertest.Fail)
		again := placeAs(s, "cart", oneA(1))
		s.Regret(again)
		s.Provider.Always(call.Charge, providertest.Accept)
		s.Ends(again, "CANCELLED REQUESTED")
		s.Effects(first, "[charge book cancel refund]")
	}, rig.Embedded)
}

func TestAHoldAtStripeIsFoundAgainAfterStripeHasForgottenItsKey(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		stripe, draft := withStripe(s.With("--capture=on-dispatch", "--dispatch=reported"))
		s.Provider.PaidElsewhere(func(id string) bool { return len(stripe.Ledger(id)) > 0 })
		open(s)
		file := s.Backup()
		id := s.Ends(placeAs(s, "cart", draft), "FULFILLED").OrderID

		stripe.ExpireKeys()
		loseAllSince(s, file)
		s.Equal("the id", placeAs(s, "cart", draft), id)
		s.Await(id, "fulfilled", func(o api.Order) bool { return o.Status == "FULFILLED" })
		s.Equal("Stripe's ledger", stripe.Ledger(id), "[requires_capture 250 usd]")
	}, rig.Embedded)
}

func TestAnOrderThatIsSentAgainToAPlainCopyOfTheDataIsChargedOnceAtStripe(t *testing.T) {
	rig.EachIn(t, oneFlow, func(s *rig.Shop) {
		stripe, draft := withStripe(s)
		s.Provider.PaidElsewhere(func(string) bool { return true })
		open(s).Stop()
		copied := filepath.Join(s.TempDir(), "copy")
		s.Must(os.CopyFS(copied, os.DirFS(s.Data)))
		s.Start()
		first := s.Ends(placeAs(s, "cart", draft), "FULFILLED").OrderID
		s.Main.Stop()

		s.Must(os.RemoveAll(s.Data))
		s.Must(os.Rename(copied, s.Data))
		s.Start()
		again := s.Ends(placeAs(s, "cart", draft), "FULFILLED").OrderID
		s.Equal("Stripe's ledger", []any{stripe.Ledger(first), stripe.Ledger(again)}, "[[succeeded 250 usd] []]")
		s.Effects(first, "[book]")
	}, rig.Embedded)
}

// withStripe has the shop pay through the fake, and returns an order that has a card.
func withStripe(s *rig.Shop) (*stripetest.Server, purchase.Draft) {
	stripe, draft := stripetest.New(s), oneA(1)
	draft.PaymentMethod = "pm_card_visa"
	forRestores(s.With("--payment-provider=stripe", "--stripe-url="+stripe.URL,
		"--stripe-secret-key="+stripetest.SecretKey, "--stripe-webhook-secret="+stripetest.WebhookSecret))
	return stripe, draft
}
