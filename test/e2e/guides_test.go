package e2e

import (
	"os"
	"path"
	"testing"

	"ordersaga/internal/provider/stripe/stripetest"
	"ordersaga/test/rig"
)

func TestTheGuidesWorkAsWritten(t *testing.T) {
	t.Parallel()
	guides, err := os.ReadDir("../../docs/guides")
	if err != nil {
		t.Fatal(err)
	}
	pages := []string{"operate/staff.md", "operate/backup.md", "operate/recovery.md", "operate/erasure.md"}
	for _, guide := range guides {
		pages = append(pages, "guides/"+guide.Name())
	}
	for _, page := range pages {
		t.Run(path.Base(page), func(t *testing.T) {
			t.Parallel()
			var edits []string
			if page == "guides/use-stripe.md" { // The fake takes the place of Stripe.
				edits = []string{
					"sk_test_...", stripetest.SecretKey, "whsec_...", stripetest.WebhookSecret,
					"--payment-provider stripe", "--payment-provider stripe --stripe-url " + stripetest.New(t).URL,
				}
			}
			rig.FollowGuide(t, page, edits...)
		})
	}
}
