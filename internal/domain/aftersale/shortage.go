package aftersale

import "time"

// ReportShortage reports that units will never ship. They are written off. They are also refunded, unless the request has "refund": false.
var ReportShortage = &Action{
	Kinds:   []Kind{Shortage},
	Summary: "Refund and write off units that will not ship",
	API:     Route{Path: "shortages", OperationID: "report-shortage", Schema: "ShortageReport"},
	Command: Command{Name: "short"},
	Form: &Form{
		Name: "shortage", Label: "Report shortage", Title: "Report a shortage in", Deed: "reported %s short",
		Intro: "Units that will never ship are refunded and written off.",
	},
	Roles: []Role{Shop, Warehouse},
	Lines: &Lines{Schema: "LineQuantity", Help: "Units that will not ship.", Left: LineCount.Unshipped, Heading: "Left to dispatch"},
	// The empty label hides the switch from the warehouse's form. A shortage without a refund is only for repairing an order after a
	// restore.
	Fields:   []Field[Request]{refundSwitch("")},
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
