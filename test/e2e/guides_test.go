package e2e

import (
	"testing"

	"ordersaga/test/rig"
)

func TestTheGuidesWorkAsWritten(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"steps.md", "staff.md", "stock.md", "orders.md", "books.md", "backup.md", "recovery.md", "erasure.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			rig.FollowGuide(t, page)
		})
	}
}
