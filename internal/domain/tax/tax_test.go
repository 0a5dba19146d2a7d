package tax_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/tax"
)

func anyAmount(t *rapid.T, label string) tax.ByRate {
	return tax.Sum(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) tax.Share {
		return tax.Share{
			Rate: rapid.SampledFrom([]money.Optional{"", "0", "5.5", "20"}).Draw(t, "rate"),
			Net:  rapid.Int64Range(0, 5000).Draw(t, "net"), Tax: rapid.Int64Range(0, 1000).Draw(t, "tax"),
		}
	}), 0, 5).Draw(t, label)...)
}

func TestTakeGivesWhatIsWantedAndNeverMoreOfARateThanThereIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		has, wanted := anyAmount(t, "has"), anyAmount(t, "wanted")
		taken := has.Take(wanted)
		if taken.Total().Gross() != min(has.Total().Gross(), wanted.Total().Gross()) || taken.Negative() || has.Minus(taken).Negative() {
			t.Fatalf("took %v", taken)
		}
		if !has.Minus(wanted).Negative() && !slices.Equal(taken, wanted) {
			t.Fatalf("took %v, although all that was wanted is there", taken)
		}
	})
}

func TestARateHasOneSpelling(t *testing.T) {
	for given, want := range map[money.Optional]money.Optional{"20": "20", "20.00": "20", "5.50": "5.5", "0.0": "0", "100": "100", "14.975": "14.975"} {
		if got, problem := tax.ParseRate(given); got != want || problem != "" {
			t.Errorf("%s: got %q and %q", given, got, problem)
		}
	}
	for _, given := range []money.Optional{"-1", "100.01", "7.12345", "999999999999999999"} {
		if _, problem := tax.ParseRate(given); problem == "" {
			t.Errorf("%s was accepted", given)
		}
	}
}

func TestEveryUsualWayOfRoundingFitsAndAnotherRateDoesNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		percent, included := rapid.Int64Range(1, 30).Draw(t, "percent"), rapid.Bool().Draw(t, "included")
		whole := map[bool]int64{false: 100, true: 100 + percent}[included]
		bias := rapid.SampledFrom([]int64{0, whole / 2, whole - 1}).Draw(t, "down, half or up")
		on := func(price int64) int64 { return (price*percent + bias) / whole }
		ways := map[string][]tax.Stated{}
		var prices, taxes int64
		for range rapid.IntRange(1, 12).Draw(t, "lines") {
			unit, units := rapid.Int64Range(0, 1_000_000).Draw(t, "unit price"), rapid.Int64Range(1, 5000).Draw(t, "units")
			discount := rapid.Int64Range(0, unit*units/2).Draw(t, "discount")
			price := unit*units - discount
			for way, amount := range map[string]int64{
				"each line":                          on(price),
				"the order":                          on(price),
				"the average unit":                   (price*percent + bias*units) / (whole * units) * units,
				"each unit with its own discount":    on(price/units)*(units-price%units) + on(price/units+1)*(price%units),
				"each unit, and then the discount":   on(unit)*units - on(discount),
				"each unit, to two further decimals": ((200*price*percent+whole*units)/(2*whole*units)*units + 50) / 100,
			} {
				ways[way] = append(ways[way], tax.Stated{Tax: amount, Price: price, Discount: discount, Units: units})
			}
			prices, taxes = prices+price, taxes+on(price)
		}
		ways["the order"][0].Tax += on(prices) - taxes
		rule := tax.AnyRounding(money.Optional(fmt.Sprint(percent)), included)
		other := tax.AnyRounding(money.Optional(fmt.Sprint(percent+1)), included)
		for way, stated := range ways {
			if misfits := rule.Misfits(stated); len(misfits) > 0 {
				t.Fatalf("rounding %s: %v of %+v do not fit", way, misfits, stated)
			}
			if last := stated[len(stated)-1]; last.Price >= 5000*last.Units && len(other.Misfits(stated)) == 0 {
				t.Fatalf("rounding %s: %+v also fits %s%%", way, stated, other.Rate)
			}
		}
	})
}

func TestACheapBulkLineFitsOnlyTheTaxesThatRoundingGives(t *testing.T) {
	rule := tax.AnyRounding("20", false)
	var fitting []int64
	for amount := range int64(2000) {
		if len(rule.Misfits([]tax.Stated{{Tax: amount, Price: 4000, Units: 1000}})) == 0 {
			fitting = append(fitting, amount)
		}
	}
	if got := fmt.Sprint(fitting); got != "[0 1 794 795 796 797 798 799 800 801 802 803 804 805 806 999 1000 1001]" {
		t.Errorf("1,000 units of 0.04 at 20%% may have the taxes %s", got)
	}
}

func TestTaxesOnOnePriceCombineToOneRate(t *testing.T) {
	for want, percentages := range map[money.Optional][]money.Decimal{
		"0": nil, "14.975": {{Units: 5}, {Units: 9975, Scale: 3}}, "7.1234": {{Units: 712345, Scale: 5}}, "100": {{Units: 1 << 62}, {Units: 5}},
	} {
		if got := tax.Combined(percentages...); got != want {
			t.Errorf("%v: got %s, want %s", percentages, got, want)
		}
	}
}
