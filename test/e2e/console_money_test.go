package e2e

import (
	"net/url"
	"testing"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

// The parts share one shop, since a browser is costly to start.
func TestTheConsoleShowsEachOperationAsWhatItIsAndPaysOnlyWhatItShowed(t *testing.T) {
	s := alone(t).WithAllCapabilities().With("--dispatch=reported", "--capture=on-dispatch")
	c := counter{Shop: s, b: s.Browse()}
	s.Start()
	s.Stock("A", 100)
	s.Stock("B", 100)
	s.LedgerAside() // The provider hears nothing of the movements that are only recorded here.
	c.aHoldIsReducedAndReleased()
	c.aReviewedRefundIsPaidAsShownOrNotAtAll()
	c.refusedRefundsAreShownAsWhatBecameOfThem()
}

type counter struct {
	*rig.Shop
	b *rig.Browser
}

func (c counter) sell(customer string) (id, page string) {
	id = c.Ends(c.Buy(rig.TaxedBasket(customer)), "FULFILLED").OrderID
	return id, "/console/orders/" + id
}

func (c counter) fitsBothWidths(name string) {
	c.b.Resize(rig.Phone).Fits(name)
	c.b.Resize(rig.Laptop).Fits(name)
}

// showsOrder opens an order's page until the audit trail has caught up, which is quicker than waiting for the page to refresh.
func (c counter) showsOrder(page, last string, texts ...string) {
	c.Helper()
	c.Until(last, func() any {
		c.b.Open(page)
		return c.b.Value(`document.getElementById("timeline").innerText.includes("` + last + `")`)
	}, "true")
	c.b.Shows(texts...)
}

func (c counter) aHoldIsReducedAndReleased() {
	id, page := c.sell("ann")
	c.b.Open(page + "/refund?for=shipping&review=1")
	c.b.Shows("Comes off the amount to charge", "Charge: Shipping")
	c.b.Press("Take off 4.80 USD")
	c.b.Open(page + "/cancel")
	c.b.Shows("The hold of 39.20 USD will be released")
	c.b.Press("Cancel the order")
	c.Ends(id, "CANCELLED REQUESTED")
	c.showsOrder(page, "Hold released: 39.20 USD", "Hold reduced: 4.80 USD", "Hold reduced · refund", "Hold released · cancellation")
	c.fitsBothWidths("released-hold")
}

func (c counter) aReviewedRefundIsPaidAsShownOrNotAtAll() {
	id, page := c.sell("bob")
	c.Report(id, "shipments", "")
	c.Money(id, "39.20 captured, 0.00 refunded, 0.00 disputed")
	c.b.Open(page + "/return")
	c.b.Fill("Quantity of A", "1")
	c.b.Fill("fee", "2")
	c.fitsBothWidths("return-with-a-fee")
	c.b.Submit()
	c.b.Shows("Kept as a fee", "7.43 USD")
	c.fitsBothWidths("review-with-a-fee")
	promised := c.b.Value(`document.querySelector("[name=promised]").value`)

	c.Report(id, "transactions", `{"kind":"chargeback","amount":5,"reference":"dp_1"}`)
	c.b.Press("Refund 7.43 USD")
	c.b.Shows("Nothing was changed", "recorded a chargeback of 5.00 USD")
	// A form that is current in all else is still held to its amount.
	c.Equal("the old amount", c.Post("", page+"/return", url.Values{"units": {"1"}, "refund": {"on"}, "fee": {"2"}, "promised": {promised}}),
		"Nothing was changed. The amount has changed since you saw it. Check it again.")
	c.b.Press("Review")
	c.b.Press("Refund 2.43 USD")
	c.Money(id, "39.20 captured, 2.43 refunded, 5.00 disputed")
	c.showsOrder(page, "The provider paid the refund: 2.43 USD", "Chargeback", "Refund · return, less a fee of 2.00")
}

func (c counter) refusedRefundsAreShownAsWhatBecameOfThem() {
	id, page := c.sell("cy")
	c.Report(id, "shipments", "")
	c.Money(id, "39.20 captured, 0.00 refunded, 0.00 disputed")
	c.Provider.Always(call.Refund, providertest.Refuse)
	c.b.Open(page + "/refund")
	c.fitsBothWidths("refund-of-a-line")
	c.Equal("a refund of a line", c.Post("", page+"/refund", url.Values{"line": {"2"}}), "You asked for a refund of 6.11 USD.")
	c.Flagged(id, "is owed 6.11")
	c.b.Open(page + "/resolve")
	c.b.Shows("The customer has been refunded: 6.11 USD", "The refund is given up: 6.11 USD", "Reference")
	c.fitsBothWidths("resolve")
	c.Post("", page+"/resolve", url.Values{"outcome": {"not-refunded"}})

	c.Report(id, "refunds", `{"amount":3}`)
	c.Flagged(id, "is owed 3.00")
	c.Post("", page+"/resolve", url.Values{"outcome": {"refunded"}})
	c.Money(id, "39.20 captured, 3.00 refunded, 0.00 disputed")
	c.Report(id, "transactions", `{"kind":"refund","amount":3,"reference":"re_1"}`)
	c.Flagged(id, "same-refund")
	c.b.Open(page + "/resolve")
	c.b.Shows("It is the same refund, so count it once: 3.00 USD", "They are two refunds")
	c.Post("", page+"/resolve", url.Values{"outcome": {"same-refund"}})
	c.Money(id, "39.20 captured, 3.00 refunded, 0.00 disputed")

	c.Report(id, "transactions", `{"kind":"refund","amount":1,"reference":"re_2"}`)
	c.AwaitEvent(id, "TransactionRecorded")
	c.Until("the report of the failure", func() any {
		return c.Ask(id, "transactions", `{"kind":"refund-failed","amount":1,"reference":"re_2"}`).Status
	}, "202")
	c.showsOrder(page, "Refund recorded as failed: 1.00 USD", "Given up", "Recorded as failed", "Refund by hand: 3.00 USD",
		"Correction, as a refund was given up: 6.11 USD", "Correction, as a refund had been counted twice: 3.00 USD")
	c.fitsBothWidths("every-operation")
}
