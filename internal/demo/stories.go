package demo

import (
	"ordersaga/internal/api"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

type product struct {
	sku, name    string
	cents, stock int64
}

// soldOut is a product that is never in stock.
var soldOut = product{"SKU-LAMP", "Desk lamp", 3400, 0}

// plenty outlasts any demo.
const plenty = 1_000_000

var onSale = []product{
	{"SKU-A", "Keyboard", 4990, plenty},
	{"SKU-B", "USB cable", 250, plenty},
	{"SKU-C", "Monitor stand", 2900, plenty},
	{"SKU-D", "Notebook", 675, plenty},
	{"SKU-E", "Headphones", 8900, plenty},
}

func (p product) line(quantity int64) purchase.Line {
	return purchase.Line{SKU: p.sku, Quantity: quantity, UnitPrice: money.Decimal{Units: p.cents, Scale: 2}}
}

// story is one customer's visit.
type story struct {
	told string
	// orders is how many the customer places; 1 if zero.
	orders  int
	twist   func(*purchase.Draft)
	regrets bool
	// plan needs orchestration. In the other flow the story is left out.
	plan string
	// verdict is a person's answer to the order's approval.
	verdict *api.StepAnswer
}

var happy = story{told: "reserved, charged, shipped"}

// stories are told in turn. The quickest ways to each outcome come first, for a short demo.
var stories = []story{
	happy,
	{told: "the card was declined, so the units went back", twist: func(d *purchase.Draft) { d.PaymentMethod = declinedCard }},
	{told: "rejected for lack of stock; nothing was charged", twist: func(d *purchase.Draft) { d.Items = append(d.Items, soldOut.line(1)) }},
	{told: "the carrier refused, so refunded and restocked", twist: func(d *purchase.Draft) { d.ShippingAddress = []byte(remoteAddress) }},
	{told: "one of a burst of orders, all stopped or refunded", orders: 6},
	happy,
	{told: "rejected: the shop has no such product", twist: func(d *purchase.Draft) { d.Items[0].SKU = "SKU-UNKNOWN" }},
	{told: "cancelled after fulfilment, and undone in reverse", regrets: true},
	happy,
	{told: "too late to cancel, so flagged for a person", regrets: true, twist: func(d *purchase.Draft) { d.ShippingAddress = []byte(nextDoor) }},
	{told: "3-D Secure was never finished, so the deadline ended it", twist: func(d *purchase.Draft) { d.PaymentMethod = absentOwner }},
	{told: "a download: charged and licensed, with no stock or parcel", plan: digitalPlan},
	{told: "on account: waited for a person's approval, then shipped", plan: onAccountPlan, verdict: &api.StepAnswer{Status: "ok"}},
	{
		told: "on account: a person refused it, so the units went back", plan: onAccountPlan,
		verdict: &api.StepAnswer{Status: "refused", Reason: "over the credit limit", Undo: true},
	},
	happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy,
	happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy, happy,
}
