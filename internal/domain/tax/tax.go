// Package tax owns tax rates, and amounts that are broken down by rate. The shop computes every tax, and ordersaga only adds them up.
package tax

import (
	"cmp"
	"slices"

	"ordersaga/internal/domain/money"
)

// Share is the money at one tax rate, in minor units.
type Share struct {
	// Rate is in percent, as ParseRate spells it. It is absent for money whose rate the shop has not stated.
	Rate money.Optional `json:"rate,omitempty"`
	Net  int64          `json:"net"`
	Tax  int64          `json:"tax"`
}

// Gross is the share's amount including its tax.
func (s Share) Gross() int64 { return s.Net + s.Tax }

// ByRate is an amount broken down by tax rate. It has one share for each rate, in the order of CompareRates, and no share that is zero.
type ByRate []Share

// CompareRates puts the highest rate first, and the absent rate last.
func CompareRates(a, b money.Optional) int {
	if a == b || a == "" || b == "" {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(partsOf(b), partsOf(a))
}

// Sum adds up shares of any rates.
func Sum(shares ...Share) (sum ByRate) {
	for _, share := range shares {
		if i := slices.IndexFunc(sum, func(s Share) bool { return s.Rate == share.Rate }); i >= 0 {
			sum[i].Net, sum[i].Tax = sum[i].Net+share.Net, sum[i].Tax+share.Tax
		} else {
			sum = append(sum, share)
		}
	}
	if sum = slices.DeleteFunc(sum, func(s Share) bool { return s.Net == 0 && s.Tax == 0 }); len(sum) == 0 {
		return nil
	}
	slices.SortFunc(sum, func(a, b Share) int { return CompareRates(a.Rate, b.Rate) })
	return sum
}

// Plus adds two amounts, rate by rate.
func (r ByRate) Plus(other ByRate) ByRate { return Sum(slices.Concat(r, other)...) }

// Minus subtracts rate by rate.
func (r ByRate) Minus(other ByRate) ByRate { return r.Plus(other.Negated()) }

// Negated returns the amount with the opposite sign.
func (r ByRate) Negated() ByRate {
	negated := slices.Clone(r)
	for i, share := range r {
		negated[i].Net, negated[i].Tax = -share.Net, -share.Tax
	}
	return negated
}

// At returns the share of one rate, which may be zero.
func (r ByRate) At(rate money.Optional) Share {
	if i := slices.IndexFunc(r, func(s Share) bool { return s.Rate == rate }); i >= 0 {
		return r[i]
	}
	return Share{Rate: rate}
}

// Total adds up all rates. The result has no Rate.
func (r ByRate) Total() (total Share) {
	for _, share := range r {
		total.Net, total.Tax = total.Net+share.Net, total.Tax+share.Tax
	}
	return total
}

// Negative reports whether the net or the tax of any rate is below zero.
func (r ByRate) Negative() bool {
	return slices.ContainsFunc(r, func(s Share) bool { return s.Net < 0 || s.Tax < 0 })
}

// Portion divides a net amount and a tax among the rates, in the proportions that r has. The result is never more than r has.
func (r ByRate) Portion(net, tax int64) ByRate { return Sum(Divide(net, tax, r)...) }

// Divide spreads a net amount over the nets of the shares, and a tax over their taxes. It returns what falls to each share, which is
// never more than that share has.
func Divide(net, tax int64, over []Share) []Share {
	nets, taxes := make([]int64, len(over)), make([]int64, len(over))
	for i, share := range over {
		nets[i], taxes[i] = max(share.Net, 0), max(share.Tax, 0)
	}
	nets, taxes = money.Spread(max(net, 0), nets), money.Spread(max(tax, 0), taxes)
	divided := make([]Share, len(over))
	for i, share := range over {
		divided[i] = Share{Rate: share.Rate, Net: nets[i], Tax: taxes[i]}
	}
	return divided
}

// Take returns as much of r as wanted comes to, or all of r if that is less. It takes the wanted rates as far as r still has them, and the
// rest from the other rates, with the tax of those rates. Say that r has 108.00 at 20% and 90.00 at 0%, and that 120.00 at 20% is wanted.
// The result is then 108.00 at 20% and 12.00 at 0%.
func (r ByRate) Take(wanted ByRate) ByRate {
	shares := make([]Share, len(wanted))
	for i, want := range wanted {
		shares[i] = r.At(want.Rate).upTo(want.Gross(), want.Tax)
	}
	taken := Sum(shares...)
	return taken.Plus(r.Minus(taken).part(wanted.Total().Gross() - taken.Total().Gross()))
}

// part spreads an amount including tax over the rates of r, each with its share of that rate's tax. The result is never more than r has.
func (r ByRate) part(amount int64) ByRate {
	grosses, shares := make([]int64, len(r)), make([]Share, len(r))
	for i, share := range r {
		grosses[i] = max(share.Gross(), 0)
	}
	for i, gross := range money.Spread(max(amount, 0), grosses) {
		tax := money.Share(min(max(r[i].Tax, 0), grosses[i]), gross, grosses[i])
		shares[i] = Share{Rate: r[i].Rate, Net: gross - tax, Tax: tax}
	}
	return Sum(shares...)
}

// Toward returns as much as r comes to, but at the wanted rates as far as wanted has room. So it undoes what Take does with a rate that has
// too little: 108.00 at 20% and 12.00 at 0% become 120.00 at 20%, if that is what is wanted.
func (r ByRate) Toward(wanted ByRate) ByRate {
	excess, room := r.beyond(wanted), wanted.beyond(r)
	moved := min(excess.Total().Gross(), room.Total().Gross())
	return r.Minus(excess.part(moved)).Plus(room.part(moved))
}

// beyond returns what r has more than other, at each rate where it has more.
func (r ByRate) beyond(other ByRate) ByRate {
	shares := make([]Share, len(r))
	for i, share := range r {
		less := other.At(share.Rate)
		shares[i] = share.upTo(share.Gross()-less.Gross(), share.Tax-less.Tax)
	}
	return Sum(shares...)
}

// upTo returns as much of an amount including tax as the share has. The result's tax is as near to the given tax as the share allows.
func (s Share) upTo(gross, tax int64) Share {
	gross = max(0, min(gross, s.Gross()))
	tax = max(0, min(max(tax, gross-s.Net), s.Tax, gross))
	return Share{Rate: s.Rate, Net: gross - tax, Tax: tax}
}

// AtRate is a Share in major units, as the API and the messages have it.
type AtRate struct {
	Rate money.Optional `json:"rate,omitempty" doc:"In percent. It is absent for money whose rate the shop has not stated."`
	Net  money.Decimal  `json:"net"`
	Tax  money.Decimal  `json:"tax"`
}

// In converts the shares to a currency with so many decimal places.
func (r ByRate) In(digits int) []AtRate {
	amounts := make([]AtRate, len(r))
	for i, share := range r {
		amounts[i] = AtRate{share.Rate, money.Decimal{Units: share.Net, Scale: digits}, money.Decimal{Units: share.Tax, Scale: digits}}
	}
	return amounts
}

// SumOf converts amounts back to minor units.
func SumOf(amounts []AtRate) ByRate {
	shares := make([]Share, len(amounts))
	for i, amount := range amounts {
		shares[i] = Share{amount.Rate, amount.Net.Units, amount.Tax.Units}
	}
	return Sum(shares...)
}
