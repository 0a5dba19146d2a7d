package purchase_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

func TestPricesAddUpOrAreRefusedByName(t *testing.T) {
	const line = `"items":[{"sku":"A","quantity":2,"unitPrice":5,"discount":1,"tax":1.8}]`
	for fields, want := range map[string]string{
		line:                           "10.80 {900 0 0 180}",
		line + `,"taxIncluded":true`:   "9.00 {720 0 0 180}",
		line + `,"expectedTotal":10.8`: "10.80",
		line + `,"expectedTotal":0`:    "expectedTotal is 0, but the order adds up to 10.80",
		line + `,"charges":[{"kind":"fee","amount":2},{"kind":"discount","amount":1,"tax":0.2}]`: "11.60 {800 0 200 160}",
		line + `,"charges":[{"kind":"shipping","amount":4},{"kind":"discount","amount":12}]`:     "2.80 {0 280 0 0}",
		line + `,"charges":[{"kind":"discount","amount":10.81}]`:                                 "has discounts of 10.81, but the rest of the order costs only 10.80",
		line + `,"charges":[{"kind":"discount","amount":1,"tax":2}]`:                             "has discounts with 2.00 of tax",
		line + `,"charges":[{"kind":"tip","amount":1}]`:                                          "charges[0].kind must be shipping, fee or discount",
		line + `,"charges":[{"kind":"fee","amount":-1}]`:                                         "charges[0].amount must not be negative",
		line + `,"charges":[{"kind":"fee","amount":1,"tax":0.001}]`:                              "charges[0].tax 0.001 has more than the 2 decimal places",
		line + `,"charges":[{"kind":"fee","amount":92233720368547758}]`:                          "total is too large",
		`"items":[{"sku":"A","quantity":1,"unitPrice":5,"discount":6}]`:                          "items[0].discount 6.00 is more than the line's 5.00",
		`"items":[{"sku":"A","quantity":1,"unitPrice":5,"tax":6}],"taxIncluded":true`:            "items[0].tax is more than the price that includes it",
	} {
		var draft purchase.Draft
		if err := json.Unmarshal([]byte(`{"customerId":"bob",`+fields+`}`), &draft); err != nil {
			t.Fatal(err)
		}
		bought, faults := draft.Check(func(string) (money.Currency, bool) { return money.Currency{Code: "GBP", Digits: 2}, true })
		got := faults.Error()
		if len(faults) == 0 {
			got = fmt.Sprint(bought.Total, bought.Worth().Sum())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
