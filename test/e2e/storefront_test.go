package e2e

import (
	"strings"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/test/rig"
)

func TestTheStorefrontTakesASecondCardARedirectAndAGiftCard(t *testing.T) {
	t.Parallel()
	s := rig.New(t, rig.Embedded, message.Choreography)
	b := s.Browse()
	shop, api := rig.StartStorefront(t)
	pay := func(method, button string) {
		b.Value(`document.querySelector("[value=` + method + `]").click()`)
		b.Press(button)
	}
	const thanks = "Your teapot is on its way"

	b.Visit(shop)
	pay("declined", "Buy")
	b.Shows("the card was declined")
	pay("card", "Pay 80.00")
	b.Shows(thanks, "default\t80.00\tDECLINED", "default\t80.00\tPAID")

	b.Visit(shop)
	pay("bank", "Buy")
	b.Shows("Example Bank", "80.00 USD")
	b.Press("Refuse")
	b.Shows("refused at the bank")
	pay("bank", "Pay 80.00")
	b.Shows("Example Bank", "80.00 USD")
	b.Press("Approve")
	b.Shows(thanks)

	b.Visit(shop)
	b.Fill("giftCard", "GC-1")
	pay("card", "Buy")
	b.Shows(thanks, "gift\t30.00\tPAID", "default\t50.00\tPAID")

	// The providers' own statements must agree with the books.
	s.Until("the comparison", func() any {
		output := rig.Run(t, "", "reconcile", "--provider", "--url", api)
		return []any{output.Code, strings.Contains(output.Out, "240.00")}
	}, "[0 true]")
}
