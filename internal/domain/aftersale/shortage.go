package aftersale

import "time"

// ReportShortage reports that units will never ship. They are written off, and the customer no longer pays for them.
var ReportShortage = &Action{
	Kinds:    []Kind{Shortage},
	Possible: func(a *Account) bool { return a.Unshipped() > 0 },
	plan:     (*Account).planShortage,
}

func (a *Account) planShortage(part string, request Request, _ time.Time) (Plan, error) {
	lines, err := a.unitsIn(request, LineCount.Unshipped, "ship")
	if err != nil {
		return Plan{}, err
	}
	entry := &Entry{Kind: Shortage, Lines: lines}
	if request.KeepMoney {
		return Plan{Part: part, Entry: entry}, nil
	}
	credit, shares := a.priceUnits(lines)
	return a.creditUnits(part, entry, credit, shares, 0), nil
}
