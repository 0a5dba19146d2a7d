package e2e

import (
	"net/url"
	"strings"
	"testing"

	"ordersaga/test/rig"
)

func TestTheConsoleBlocksAnOrderKeepsItsPackedParcelAndTellsOfARestore(t *testing.T) {
	s := alone(t).WithAllCapabilities().With("--dispatch=reported", "--webhook-url=none")
	people := s.Hire()
	s.Start()
	s.Stock("A", 10)
	id := s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED").OrderID
	page := "/console/orders/" + id
	has := func(text, wanted string) {
		t.Helper()
		if !strings.Contains(text, wanted) {
			t.Errorf("%q is not in:\n%s", wanted, text)
		}
	}
	read := func(path string) string { return s.As(people.Sam, "GET", path, "").Body }

	has(s.Post(people.Sam, page+"/block", url.Values{"seen": {"0"}, "note": {"wrong address"}}), "You blocked the order's dispatch")
	has(read("/console/blocked"), "A person has blocked it")
	has(read("/console/dispatch"), "Nothing to dispatch")
	// The warehouse had opened its form before the block.
	has(s.Post(people.Wes, page+"/dispatch", url.Values{"seen": {"0"}, "units": {"1"}}), "Stop the parcel if you can")
	has(read("/console/attention"), "The warehouse reported a parcel")
	has(s.Post(people.Sam, page+"/resolve", url.Values{"seen": {"1"}, "outcome": {"not-shipped"}}), "You resolved the order as not shipped")
	has(s.Post(people.Sam, page+"/unblock", url.Values{"seen": {"2"}}), "You unblocked the order")
	has(read("/console/dispatch"), id)

	file := s.Backup()
	has(s.Post(people.Sam, page+"/refund", url.Values{"seen": {"3"}, "amount": {"1"}}), "You asked for a refund of 1.00")
	s.Money(id, "2.50 captured, 1.00 refunded, 0.00 disputed")
	s.Main.Stop()
	s.MoveTo(s.Platform)
	s.Restore(0, file)
	s.Start()
	s.Flagged(id, "the restored books lack")
	has(read("/console/orders"), "This shop was restored from a backup. What was entered from")
	has(read(page+"/refund?seen=3&amount=1&review=1"), "Was paid before the restore")
	has(s.Post(people.Sam, page+"/refund", url.Values{"seen": {"3"}, "amount": {"1"}}), "You asked for a refund of 1.00")
	s.Money(id, "2.50 captured, 1.00 refunded, 0.00 disputed")
	s.Effects(id, "[charge book refund-part]")
}
