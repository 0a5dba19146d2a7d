package purchase_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

func pounds(string) (money.Currency, bool) { return money.Currency{Code: "GBP", Digits: 2}, true }

// lampWith checks an order of one lamp for 30.00 with 5.00 of tax.
func lampWith(t *testing.T, taxIncluded bool, charges string) (purchase.Purchase, validate.Faults) {
	t.Helper()
	draft := purchase.Draft{CustomerID: "bob", TaxIncluded: taxIncluded}
	body := `{"items":[{"sku":"LAMP","quantity":1,"unitPrice":30,"tax":5}],"charges":[` + charges + `]}`
	if err := json.Unmarshal([]byte(body), &draft); err != nil {
		t.Fatal(err)
	}
	return draft.Check(pounds)
}

const (
	taxAdded, taxIncluded = false, true

	postage = `{"kind":"shipping","amount":6,"tax":1}`
)

func TestADiscountForShippingComesOffShippingAndItsTax(t *testing.T) {
	const free, half = `{"kind":"discount","for":"shipping","amount":6,"tax":1}`, `{"kind":"discount","for":"shipping","amount":3,"tax":0.5}`
	for _, c := range []struct {
		included      bool
		charges, want string
	}{
		{taxAdded, postage + "," + free, "35.00 {[{3000 0 0 500}] {0 0 0 0} {0 0 0 0}}"},
		{taxAdded, half + "," + postage, "38.50 {[{3000 0 0 500}] {0 300 0 50} {0 0 0 0}}"},
		{taxIncluded, postage + "," + half, "33.00 {[{2500 0 0 500}] {0 250 0 50} {0 0 0 0}}"},
		{taxIncluded, postage + "," + half + "," + half, "30.00 {[{2500 0 0 500}] {0 0 0 0} {0 0 0 0}}"},
		{taxIncluded, postage + "," + half + `,{"kind":"discount","amount":12,"tax":2}`, "21.00 {[{1500 0 0 300}] {0 250 0 50} {0 0 0 0}}"},
	} {
		bought, faults := lampWith(t, c.included, c.charges)
		if got := fmt.Sprint(bought.Total, bought.Worth()); len(faults) > 0 || got != c.want {
			t.Errorf("%s: got %s %v, want %s", c.charges, got, faults, c.want)
		}
	}
}

func TestAWrongDiscountForShippingIsRefusedByItsField(t *testing.T) {
	const off = `{"kind":"discount","for":"shipping",`
	for charges, want := range map[string]string{
		`{"kind":"fee","for":"shipping","amount":1}`:                 "charges[0].for must be left out, since only a discount can have it",
		`{"kind":"discount","for":"fee","amount":1}`:                 "charges[0].for must be shipping, or be left out for a discount on the goods",
		off + `"amount":1}`:                                          "charges[0].amount 1.00 is more than the 0.00 of shipping that is left to discount",
		postage + "," + off + `"amount":6.01}`:                       "charges[1].amount 6.01 is more than the 6.00 of shipping that is left to discount",
		postage + "," + off + `"amount":4},` + off + `"amount":2.5}`: "charges[2].amount 2.50 is more than the 2.00 of shipping that is left to discount",
		postage + "," + off + `"amount":6,"tax":1.01}`:               "charges[1].tax 1.01 is more than the 1.00 of tax on shipping that is left to discount",
	} {
		for _, included := range []bool{taxAdded, taxIncluded} {
			if _, faults := lampWith(t, included, charges); faults.Error() != want {
				t.Errorf("%s: got %q, want %q", charges, faults.Error(), want)
			}
		}
	}
}
