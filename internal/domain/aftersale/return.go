package aftersale

import (
	"slices"
	"time"

	"ordersaga/internal/domain/validate"
)

// TakeReturn takes back units that were dispatched. The customer no longer pays for them, unless the request says so.
var TakeReturn = &Action{
	Kinds: []Kind{Return},
	Possible: func(a *Account) bool {
		return slices.ContainsFunc(a.Lines, func(line LineCount) bool { return line.Returnable() > 0 })
	},
	plan: (*Account).planReturn,
}

func (a *Account) planReturn(part string, request Request, _ time.Time) (Plan, error) {
	lines, err := a.unitsIn(request, LineCount.Returnable, "return")
	entry, hasFee := &Entry{Kind: Return, Lines: lines}, request.Fee.Decimal().Units != 0
	switch {
	case err != nil:
		return Plan{}, err
	case request.KeepMoney && hasFee:
		return Plan{}, validate.Faults{{Field: "fee", Problem: "is kept out of the refund, so leave it out of a return that has no refund"}}
	case request.KeepMoney:
		return Plan{Part: part, Entry: entry}, nil
	}
	var fee int64
	credit, shares := a.priceUnits(lines)
	if hasFee {
		if fee, err = a.amountIn("fee", request.Fee, credit.Total(), "kept as a fee, which is all that these units are worth"); err != nil {
			return Plan{}, err
		}
		entry.Fee = a.given(fee)
	}
	return a.creditUnits(part, entry, credit, shares, fee), nil
}
