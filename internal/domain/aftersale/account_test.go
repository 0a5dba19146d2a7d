package aftersale_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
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

// sale is an account whose order has been charged, and whose refunds are all under way.
type sale struct {
	*aftersale.Account
	bought     *purchase.Purchase
	dispatched bool
	ledger     payment.Ledger
	entries    []*aftersale.Entry
}

func paidFor(bought *purchase.Purchase, dispatched bool) *sale {
	total := aftersale.AmountOf(bought.Worth().Sum())
	charge := payment.Operation{Payment: payment.First, Kind: payment.Charge, Amount: total}
	charge.Outcomes = []payment.Outcome{{Status: payment.Succeeded, Moved: total}}
	return &sale{aftersale.Open(bought, payment.Ledger{charge}, dispatched), bought, dispatched, payment.Ledger{charge}, nil}
}

// Admit carries out a request's plan.
func (s *sale) Admit(request aftersale.Request) (*aftersale.Entry, error) {
	plan, err := s.Plan(fmt.Sprint(len(s.entries)), request, time.Time{})
	if err != nil {
		return nil, err
	}
	s.ledger, s.entries = append(s.ledger, plan.Operations...), append(s.entries, plan.Entry)
	s.Account = aftersale.Open(s.bought, s.ledger, s.dispatched)
	for _, entry := range s.entries {
		s.Enter("", entry)
	}
	if plan.Payout() != plan.Entry.Minor() {
		return nil, fmt.Errorf("the entry refunds %d, and the plan pays %d", plan.Entry.Minor(), plan.Payout())
	}
	return plan.Entry, nil
}

func units(line int, quantity int64) []aftersale.Units {
	return []aftersale.Units{{Line: line, Quantity: quantity}}
}

func TestEachRequestGetsItsWorthOrIsToldTheRemainder(t *testing.T) {
	a := paidFor(basket(t), false)
	for _, step := range []struct {
		request aftersale.Request
		want    string
	}{
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "line 1 (MUG) has 0 left to return"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: units(3, 1)}, "lines[0].line must be from 1 to 2"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: append(units(1, 2), units(1, 2)...)}, "line 1 (MUG) has 3 left to ship"},
		{aftersale.Request{Kind: aftersale.Shipment, Lines: units(1, 2)}, "PARTIAL <nil>"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "PARTIAL &{9.43 7.63 0.00 0.00 1.80}"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(480)), For: purchase.Shipping}, "&{4.80 0.00 4.00 0.00 0.80}"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(money.Decimal{Units: 1001, Scale: 3})}, "decimal places of XTS; 24.97 XTS can be"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(2498))}, "24.97 XTS can still be refunded"},
		{aftersale.Request{Kind: aftersale.Shortage, Lines: units(2, 1)}, "PARTIAL &{6.11 6.11 0.00 0.00 0.00}"},
		{aftersale.Request{Kind: aftersale.Shipment}, "COMPLETE <nil>"},
		{aftersale.Request{Kind: aftersale.Shipment}, "0 units are left to ship"},
		{aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(1500))}, "&{15.00 12.13 0.00 0.00 2.87}"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "&{3.86 3.13 0.00 0.00 0.73}"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1)}, "COMPLETE <nil>"},
	} {
		entry, err := a.Admit(step.request)
		got := fmt.Sprint(err)
		if err == nil {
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
		a, worth := paidFor(bought, false), bought.Worth()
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
				pieces = append(pieces, []aftersale.Request{{Kind: aftersale.Refund, Amount: money.Given(bought.Decimal(amount))}})
			}
		}
		var given purchase.Split
		for _, piece := range rapid.Permutation(pieces).Draw(t, "order") {
			for _, request := range piece {
				entry, err := a.Admit(request)
				if errors.Is(err, aftersale.ErrExceeds) && goodwill > 0 && request.Kind == aftersale.Refund {
					if request.Amount = money.Given(a.Refundable().Decimal()); a.Refundable().Minor == 0 {
						continue
					}
					entry, err = a.Admit(request)
				}
				if err != nil {
					t.Fatalf("%+v: %v", request, err)
				}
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
	a := paidFor(basket(t), true)
	for range 2 {
		entry, err := a.Admit(aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(240)), For: purchase.Shipping})
		if err != nil || entry.Refund.Split() != (purchase.Split{Shipping: 200, Tax: 40}) {
			t.Fatalf("%+v, %v", entry.Refund, err)
		}
	}
}

func TestShippingHasItsOwnTaxAfterARefundForTheWholeOrder(t *testing.T) {
	a := paidFor(basket(t), true)
	if _, err := a.Admit(aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pence(2000))}); err != nil {
		t.Fatal(err)
	}
	entry, err := a.Admit(aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping})
	if err != nil || aftersale.AmountOf(entry.Refund.Split()) != (payment.Amount{Minor: 480, Tax: 80}) {
		t.Errorf("%+v, %v", entry, err)
	}
}

func TestAReturnsFeeHasTheUnitsOwnTaxAfterARefundForTheWholeOrder(t *testing.T) {
	a := paidFor(basket(t), true)
	if _, err := a.Admit(aftersale.Request{Kind: aftersale.Refund, Amount: "10.00"}); err != nil {
		t.Fatal(err)
	}
	// Each of the three mugs costs 9.43, of which 1.80 is tax.
	entry, err := a.Admit(aftersale.Request{Kind: aftersale.Return, Lines: units(1, 3), Fee: "9.43"})
	if err != nil || entry.FeeTax != "1.80" {
		t.Errorf("%+v, %v", entry, err)
	}
}

func TestARefundForOnePartIsLimitedToWhatIsLeftOfThatPart(t *testing.T) {
	a := paidFor(basket(t), true)
	for _, step := range []struct {
		request aftersale.Request
		want    string
	}{
		{aftersale.Request{Kind: aftersale.Refund}, "amount is required"},
		{aftersale.Request{Kind: aftersale.Refund, Line: 3}, "line must be from 1 to 2"},
		{aftersale.Request{Kind: aftersale.Refund, Line: 1, For: purchase.Shipping}, "line cannot be given together with for"},
		{aftersale.Request{Kind: aftersale.Refund, For: purchase.Fee}, "0.00 XTS can still be refunded for fees"},
		{aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping, Amount: "4.81"}, "4.80 XTS can still be refunded for shipping"},
		{aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping}, "&{4.80 0.00 4.00 0.00 0.80}"},
		{aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping, Amount: "4.80"}, "0.00 XTS can still be refunded for shipping"},
		// The towel has no tax, and the mugs have 5.40 in their 28.29.
		{aftersale.Request{Kind: aftersale.Refund, Line: 2, Amount: "2"}, "&{2.00 2.00 0.00 0.00 0.00}"},
		{aftersale.Request{Kind: aftersale.Refund, Line: 2, Amount: "4.12"}, "4.11 XTS can still be refunded for line 2 (TOWEL)"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(2, 1)}, "&{4.11 4.11 0.00 0.00 0.00}"},
		{aftersale.Request{Kind: aftersale.Refund, Line: 1, Amount: "9.43"}, "&{9.43 7.63 0.00 0.00 1.80}"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1), Fee: "6.29"}, "6.28 XTS can still be kept as a fee"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1), Fee: "1", KeepMoney: true}, "fee is kept out of the refund"},
		{aftersale.Request{Kind: aftersale.Return, Lines: units(1, 1), Fee: "1"}, "&{5.28 "},
		{aftersale.Request{Kind: aftersale.Refund, Line: 1}, "&{12.58 "},
		{aftersale.Request{Kind: aftersale.Refund, For: purchase.Fee}, "&{1.00 0.00 0.00 0.8"},
	} {
		entry, err := a.Admit(step.request)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(entry.Refund)
		}
		if !strings.Contains(got, step.want) {
			t.Fatalf("%+v: got %q, want %q", step.request, got, step.want)
		}
	}
	if a.Worth() != (purchase.Split{}) {
		t.Errorf("the order is still worth %+v", a.Worth())
	}
}

func TestEachTryGetsANumberOfItsOwnWhileListedPaymentsAreStillUnknown(t *testing.T) {
	bought := basket(t)
	bought.Payments = make([]purchase.ListedPayment, 3)
	ledger := payment.Ledger{payment.OpenAt(payment.DefaultProvider, payment.First, payment.CheckoutPart, payment.Amount{Minor: 100}, false)}
	for _, want := range []string{"4", "5", "6"} {
		plan, err := aftersale.Open(bought, ledger, false).Plan("try "+want, aftersale.Request{Kind: aftersale.PaymentTry}, time.Time{})
		if err != nil || plan.Operations[0].Payment != want {
			t.Fatalf("the try that should be payment %s has the plan %+v (%v)", want, plan, err)
		}
		ledger = append(ledger, plan.Operations...)
	}
}
