package e2e

import (
	"fmt"
	"slices"
	"testing"

	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

// The drill sells five carts for 20.00 each. It refunds 5.00 of the first, cancels the second and the fourth, and takes
// back half of the third. These are the ledgers of that one day, sorted.
const (
	drillEffects = "[[charge book cancel refund] [charge book cancel refund] [charge book refund-part] [charge book refund-part] [charge book]]"
	drillParcels = "[[book cancel] [book cancel] [book] [book] [book]]"
	drillNets    = "[0 0 1000 1500 2000]"
)

// followDrill runs the guide against a carrier that keeps a ledger, and the given payment provider.
func followDrill(t *testing.T, carrier *providertest.Server, paymentFlags string, edits ...string) {
	const example = "http://127.0.0.1:7070"
	rig.FollowGuide(t, "operate/recovery.md", append(edits,
		"```sh\ngo run ./examples/provider -listen 127.0.0.1:7070    # leave it running\n```", "",
		"--payment-provider "+example, paymentFlags,
		"--shipping-provider "+example, "--shipping-provider "+carrier.URL+" --signing-secret "+providertest.Secret,
	)...)
}

func checkLedger[T any](t *testing.T, orderIDs []string, read func(string) T, want string) {
	t.Helper()
	var entries []string
	for _, id := range orderIDs {
		entries = append(entries, fmt.Sprint(read(id)))
	}
	if slices.Sort(entries); fmt.Sprint(entries) != want {
		t.Errorf("the ledger has %v, and not %s", entries, want)
	}
}

func TestTheRecoveryDrillRepeatsNothingAtAnHTTPProvider(t *testing.T) {
	t.Parallel()
	for name, hasStatement := range map[string]bool{"with a statement": true, "without one": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provider, edits := providertest.New(t), []string{"30s --provider", "30s"}
			if provider.SupportPartialRefund(); hasStatement {
				provider.SupportStatement()
				edits = nil
			}
			followDrill(t, provider, "--payment-provider "+provider.URL, edits...)
			checkLedger(t, provider.Orders(), provider.Effects, drillEffects)
			checkLedger(t, provider.Orders(), provider.Net, drillNets)
		})
	}
}

func TestTheRecoveryDrillRepeatsNothingAtStripe(t *testing.T) {
	t.Parallel()
	stripe, carrier := stripetest.New(t), providertest.New(t)
	carrier.PaidElsewhere(func(id string) bool { return stripe.Net(id) > 0 })
	followDrill(t, carrier, "--payment-provider stripe --payment-rate 0 --stripe-url "+stripe.URL+
		" --stripe-secret-key "+stripetest.SecretKey+" --stripe-webhook-secret "+stripetest.WebhookSecret)
	checkLedger(t, carrier.Orders(), carrier.Effects, drillParcels)
	checkLedger(t, carrier.Orders(), stripe.Net, drillNets)
	if confirmed, refunded := len(stripe.Keys("confirm")), len(stripe.Keys("refund")); confirmed != 5 || refunded != 4 {
		t.Errorf("Stripe was asked for %d payments and %d refunds", confirmed, refunded)
	}
}
