package aftersale_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

func in(digits int) purchase.Currencies {
	return func(string) (money.Currency, bool) { return money.Currency{Code: "XTS", Digits: digits}, true }
}

func pence(units int64) money.Decimal { return money.Decimal{Units: units, Scale: 2} }

// basket is three mugs and a towel, with shipping and a voucher: 39.20.
func basket(t *testing.T) *purchase.Purchase {
	bought, faults := purchase.Draft{CustomerID: "bob", ExpectedTotal: "39.2", Items: []purchase.Line{
		{SKU: "MUG", Quantity: 3, UnitPrice: pence(1000), Discount: "3", Tax: "5.40"}, {SKU: "TOWEL", Quantity: 1, UnitPrice: pence(700)},
	}, Charges: []purchase.Charge{
		{Kind: purchase.Shipping, Amount: pence(400), Tax: "0.80"}, {Kind: purchase.Discount, Amount: pence(500)},
	}}.Check(in(2))
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	return &bought
}

func units(line int, quantity int64) []aftersale.Units {
	return []aftersale.Units{{Line: line, Quantity: quantity}}
}

func TestEachRequestGetsItsWorthOrIsToldTheRemainder(t *testing.T) {
	a := aftersale.Open(basket(t), true, false)
	for _, step := range []struct {
		request aftersale.Request
		want    string
	}{
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "line 1 (MUG) has 0 left to return"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: units(3, 1)}, "lines[0].line must be from 1 to 2"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: append(units(1, 2), units(1, 2)...)}, "line 1 (MUG) has 3 left to ship"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: units(1, 2)}, "PARTIAL <nil>"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "PARTIAL &{9.43 7.63 0.00 0.00 1.80}"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: pence(480), For: purchase.Shipping}, "&{4.80 0.00 4.00 0.00 0.80}"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: money.Decimal{Units: 1001, Scale: 3}}, "decimal places of XTS; 24.97 XTS can be"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: pence(2498)}, "24.97 XTS can still be refunded"},
		{aftersale.Request{Kind: aftersale.Shortage, Lines: units(2, 1)}, "PARTIAL &{6.11 6.11 0.00 0.00 0.00}"},
		{aftersale.Request{Kind: aftersale.Shipment}, "COMPLETE <nil>"},
		{aftersale.Request{Kind: aftersale.Shipment}, "0 units are left to ship"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: pence(1500)}, "&{15.00 12.13 0.00 0.00 2.87}"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "&{3.86 3.13 0.00 0.00 0.73}"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "COMPLETE <nil>"},
	} {
		entry, err := a.Admit(step.request)
		got := fmt.Sprint(err)
		if err == nil {
			a.Enter(entry)
			got = fmt.Sprint(a.Dispatch(), " ", entry.Refund)
		}
		if !strings.Contains(got, step.want) {
			t.Fatalf("%+v: got %q, want %q", step.request, got, step.want)
		}
	}
}

// anyPurchase leaves out the drafts that Check refuses, such as those whose discounts exceed the rest.
func anyPurchase(t *rapid.T) *purchase.Purchase {
	return rapid.Custom(func(t *rapid.T) *purchase.Purchase {
		digits, most := rapid.IntRange(0, 4).Draw(t, "digits"), rapid.SampledFrom([]int64{7, 5000, 1 << 52}).Draw(t, "most")
		amount := func(most int64) money.Decimal {
			return money.Decimal{Units: rapid.Int64Range(0, most).Draw(t, "amount"), Scale: digits}
		}
		draft := purchase.Draft{CustomerID: "bob", TaxIncluded: rapid.Bool().Draw(t, "included")}
		for range rapid.IntRange(1, 5).Draw(t, "lines") {
			line := purchase.Line{SKU: "A", Quantity: rapid.Int64Range(1, 7).Draw(t, "quantity"), UnitPrice: amount(most)}
			line.Discount, line.Tax = money.Given(amount(line.UnitPrice.Units/2)), money.Given(amount(line.UnitPrice.Units/2))
			draft.Items = append(draft.Items, line)
		}
		for range rapid.IntRange(0, 4).Draw(t, "charges") {
			charge := purchase.Charge{Kind: rapid.SampledFrom([]purchase.ChargeKind{"shipping", "fee", "discount"}).Draw(t, "kind")}
			charge.Amount = amount(most)
			charge.Tax = money.Given(amount(charge.Amount.Units / 8))
			draft.Charges = append(draft.Charges, charge)
		}
		if bought, faults := draft.Check(in(digits)); len(faults) == 0 {
			return &bought
		}
		return nil
	}).Filter(func(p *purchase.Purchase) bool { return p != nil }).Draw(t, "purchase")
}

func TestAnyOrderRefundedPieceByPieceInAnyOrderGivesBackItsTotalExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bought := anyPurchase(t)
		a, worth := aftersale.Open(bought, true, false), bought.Worth()
		var pieces [][]aftersale.Request
		for i, item := range bought.Items {
			for left := item.Quantity; left > 0; {
				some := units(i+1, rapid.Int64Range(1, left).Draw(t, "units"))
				piece := []aftersale.Request{{Kind: aftersale.Shortage, Lines: some}}
				if left -= some[0].Quantity; rapid.Bool().Draw(t, "shipped") {
					piece = []aftersale.Request{{Kind: aftersale.Shipment, Lines: some}, {Kind: aftersale.Return, Lines: some}}
				}
				pieces = append(pieces, piece)
			}
		}
		// The last is goodwill on top, for which nothing is left in the end.
		goodwill := rapid.SampledFrom([]int64{0, 0, bought.Total.Units / 3}).Draw(t, "goodwill")
		for _, amount := range []int64{worth.Shipping.Total(), worth.Fees.Total(), goodwill} {
			if amount > 0 {
				pieces = append(pieces, []aftersale.Request{{Kind: aftersale.Refund, Amount: bought.Decimal(amount)}})
			}
		}
		var given purchase.Split
		for _, piece := range rapid.Permutation(pieces).Draw(t, "order") {
			for _, request := range piece {
				entry, err := a.Admit(request)
				if errors.Is(err, aftersale.ErrExceeds) && goodwill > 0 && request.Kind == aftersale.Refund {
					if request.Amount = a.Refundable().Decimal(); request.Amount.Units == 0 {
						continue
					}
					entry, err = a.Admit(request)
				}
				if err != nil {
					t.Fatalf("%+v: %v", request, err)
				}
				a.Enter(entry)
				split := entry.Refund.Split()
				if given = given.Plus(split); min(split.Goods, split.Shipping, split.Fees, split.Tax) < 0 {
					t.Fatalf("%+v gave back %+v", request, split)
				}
			}
		}
		if given.Total() != bought.Total.Units || given != worth.Sum() {
			t.Fatalf("%+v was given back of %s, which was %+v", given, bought.Total, worth.Sum())
		}
	})
}

func TestShippingThatIsRefundedInPartsHasItsOwnTaxEachTime(t *testing.T) {
	a := aftersale.Open(basket(t), true, true)
	for range 2 {
		entry, err := a.Admit(aftersale.Request{Kind: aftersale.Refund, Amount: pence(240), For: purchase.Shipping})
		if err != nil || entry.Refund.Split() != (purchase.Split{Shipping: 200, Tax: 40}) {
			t.Fatalf("%+v, %v", entry.Refund, err)
		}
		a.Enter(entry)
	}
}
