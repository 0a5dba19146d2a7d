package purchase_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
)

func TestTaxesMustFollowTheirRatesOnceTheDiscountsHaveComeOff(t *testing.T) {
	line := func(quantity int, price, tax, rate string) string {
		return fmt.Sprintf(`{"sku":"A","quantity":%d,"unitPrice":%s,"tax":%s,"taxRate":%s},`, quantity, price, tax, rate)
	}
	off := func(fields string) string { return `{"kind":"discount",` + fields + `},` }
	const shipping = `{"kind":"shipping","amount":5,"tax":1,"taxRate":20},`
	full, zero, unrated := line(1, "100", "20", "20"), line(1, "100", "0", "0"), line(1, "100", "20", "null")
	for _, c := range []struct {
		included                bool
		items, charges, refused string
	}{
		{taxAdded, full, off(`"amount":50`), "charges has discounts that take 50.00 off the prices at 20%, which lowers their tax by about 10.00, " +
			"but the discounts take off 0.00 of that tax; give each discount its tax and its taxRate, or state every tax as it is after the discounts"},
		{taxIncluded, line(1, "120", "20", "20"), off(`"amount":60`), "charges has discounts that take 60.00 off"},
		{taxAdded, full, off(`"amount":50,"taxRate":20`), "charges has discounts that take 50.00 off"},
		{taxAdded, full, shipping + off(`"amount":5,"for":"shipping"`), "charges has discounts that take 5.00 off"},
		{taxAdded, full + zero, off(`"amount":20`), "charges has discounts that take 10.00 off"},
		{taxAdded, full + zero, off(`"amount":20,"tax":4`), "charges has discounts that take 10.00 off"},
		{taxAdded, full, off(`"amount":10,"tax":15`), "charges has discounts that take 10.00 off"},
		{taxAdded, line(1000, "1", "200", "20"), off(`"amount":40`), "charges has discounts that take 40.00 off"},
		{taxAdded, full + line(1, "100", "0", "20"), off(`"amount":100`), "items[1].taxRate"},
		{taxAdded, line(1, "100", "0", "20") + line(1, "100", "40", "20"), off(`"amount":0`), "items[0].taxRate"},
		{taxAdded, line(1, "100", "18", "20") + line(1, "100", "38", "20"), off(`"amount":20`), "items[1].taxRate"},
		{taxAdded, line(1, "100", "0.01", "0"), off(`"amount":1`), "items[0].taxRate"},
		{taxAdded, line(1000, "0.04", "2", "20"), "", "items[0].taxRate of 20% makes a tax of about 8.00 on 40.00, but the tax is 2.00"},

		{taxAdded, unrated, off(`"amount":50`), ""},
		{taxAdded, line(1, "100", "10", "20"), off(`"amount":50`), ""},
		{taxAdded, full, off(`"amount":50,"tax":10`), ""},
		{taxIncluded, line(1, "120", "20", "20"), off(`"amount":60,"tax":10`), ""},
		{taxAdded, full + zero, off(`"amount":20,"tax":2`), ""},
		{taxAdded, full + zero, off(`"amount":20,"tax":4,"taxRate":20`), ""},
		{taxAdded, full + zero, off(`"amount":20,"taxRate":0`), ""},
		{taxAdded, line(1, "100", "10", "20"), shipping + off(`"amount":50`) + off(`"amount":5,"tax":1,"for":"shipping"`), ""},
		{taxAdded, line(1000, "0.04", "10", "20") + full, off(`"amount":14,"tax":2.80`), ""},
		{taxAdded, strings.Repeat(line(1, "1.02", "0.20", "20"), 9) + line(1, "1.02", "0.24", "20"), "", ""},
	} {
		draft := purchase.Draft{CustomerID: "bob", TaxIncluded: c.included}
		body := `{"items":[` + strings.TrimSuffix(c.items, ",") + `],"charges":[` + strings.TrimSuffix(c.charges, ",") + `]}`
		if err := json.Unmarshal([]byte(body), &draft); err != nil {
			t.Fatal(err)
		}
		bought, faults := draft.Check(pounds)
		if got := append(faults, bought.CheckTaxes()...).Error(); (got == "") != (c.refused == "") || !strings.HasPrefix(got, c.refused) {
			t.Errorf("%s: got %q, want %q", body, got, c.refused)
		}
	}
}

func TestADiscountIsAcceptedWithItsTaxAndRefusedWithoutIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draft := purchase.Draft{CustomerID: "bob", TaxIncluded: rapid.Bool().Draw(t, "included")}
		rounding := rapid.SampledFrom([]tax.Rounding{tax.Nearest, tax.Down, tax.Up}).Draw(t, "rounding")
		pence := func(units int64) money.Decimal { return money.Decimal{Units: units, Scale: 2} }
		for range rapid.IntRange(1, 6).Draw(t, "lines") {
			line := purchase.Line{
				SKU: "A", Quantity: rapid.Int64Range(1, 9).Draw(t, "quantity"), UnitPrice: pence(rapid.Int64Range(5000, 90_000).Draw(t, "price")),
				TaxRate: rapid.SampledFrom([]money.Optional{"5.5", "20"}).Draw(t, "rate"),
			}
			line.Tax = money.Given(pence(line.Quantity * rounding.On(line.UnitPrice.Units, line.TaxRate, draft.TaxIncluded)))
			draft.Items = append(draft.Items, line)
		}
		amount, rate := rapid.Int64Range(2500, 4900).Draw(t, "discount"), draft.Items[0].TaxRate
		for _, stated := range []int64{0, tax.Down.On(amount, rate, draft.TaxIncluded)} {
			draft.Charges = []purchase.Charge{{Kind: purchase.Discount, Amount: pence(amount), Tax: money.Given(pence(stated)), TaxRate: rate}}
			bought, faults := draft.Check(pounds)
			if faults = append(faults, bought.CheckTaxes()...); (len(faults) == 0) != (stated > 0) {
				t.Fatalf("a discount with %d of tax has the faults %q", stated, faults)
			}
		}
	})
}
