package load

import (
	"fmt"
	"slices"
	"strconv"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// Mix is a kind of traffic.
type Mix string

// The mixes. Any can be combined.
const (
	// Plain is two-line orders of distinct customers, spread over a hundred SKUs.
	Plain Mix = "plain"
	// Hot makes every order want one SKU.
	Hot Mix = "hot"
	// Declines gives every tenth order a total of a million, for a server with a --payment-limit.
	Declines Mix = "declines"
	// Scarce gives every tenth order a product that runs out after a hundred.
	Scarce Mix = "scarce"
	// Fraud makes ten orders in every two hundred a burst from one customer.
	Fraud Mix = "fraud"
	// Lives gives orders tax and shipping. Once all have ended, each is dispatched, and every tenth has a unit returned.
	Lives Mix = "lives"
)

const (
	skuCount       = 100
	plentifulUnits = 1_000_000_000
	scarceUnits    = 100
	burstEvery     = 200
	burstOrders    = 10
	declinedPrice  = 1_000_000
	// Of every ten orders, one is declined and another wants the scarce product.
	cycleLength, declinedPosition, scarcePosition = 10, 3, 7
)

// traffic makes the orders of one run. Its SKUs and customers carry the run's name, so it touches no others.
type traffic struct {
	name  string
	mixes []Mix
}

func (t traffic) has(mix Mix) bool { return slices.Contains(t.mixes, mix) }

func (t traffic) sku(n int) string { return t.name + "-" + strconv.Itoa(n%skuCount) }

func (t traffic) scarceSKU() string { return t.name + "-scarce" }

// stock is the units that each SKU begins with.
func (t traffic) stock() map[string]int64 {
	stock := map[string]int64{t.scarceSKU(): scarceUnits}
	for n := range skuCount {
		stock[t.sku(n)] = plentifulUnits
	}
	return stock
}

// key is the nth order's idempotency key.
func (t traffic) key(n int) string { return fmt.Sprintf("%s-%09d", t.name, n) }

// order is the nth order. Prices are whole, so they suit any currency.
func (t traffic) order(n int) purchase.Draft {
	draft := purchase.Draft{CustomerID: t.key(n), Channel: "load", Items: []purchase.Line{
		{SKU: t.sku(n), Quantity: 1, UnitPrice: money.Decimal{Units: 12}},
		{SKU: t.sku(n*7 + 3), Quantity: 2, UnitPrice: money.Decimal{Units: 3}},
	}}
	if t.has(Hot) {
		draft.Items[0].SKU, draft.Items[1].SKU = t.sku(0), t.sku(0)
	}
	if t.has(Lives) {
		draft.Items[0].Tax, draft.Items[1].Tax = "2", "1"
		draft.Charges = []purchase.Charge{{Kind: purchase.Shipping, Amount: money.Decimal{Units: 5}, Tax: "1"}}
	}
	switch {
	case t.has(Fraud) && n%burstEvery < burstOrders:
		draft.CustomerID = t.key(n - n%burstEvery)
	case t.has(Declines) && n%cycleLength == declinedPosition:
		draft.Items[0].UnitPrice.Units = declinedPrice
	case t.has(Scarce) && n%cycleLength == scarcePosition:
		draft.Items[0].SKU = t.scarceSKU()
	}
	return draft
}
