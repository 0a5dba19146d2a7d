package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
)

func awaitsDispatch(o *order.Order) bool {
	return o.Status == order.Fulfilled && o.Account().Unshipped() > 0
}

var dispatchUnits = &orderAction{
	Name: "dispatch", Label: "Dispatch", Title: "Dispatch", Primary: true, inBulk: "dispatched", kind: aftersale.Shipment,
	fields: []string{"units", "carrier", "tracking"},
	fits:   func(o *order.Order) bool { return awaitsDispatch(o) && !o.RefusesShipments() },
	unsafeInBulk: func(o *order.Order) error {
		if o.Attention != "" {
			return fmt.Errorf("%w: it needs attention", order.ErrLeftOut)
		}
		return nil
	},
}

var reportShortage = &orderAction{
	Name: "shortage", Label: "Report shortage", Title: "Report a shortage in", kind: aftersale.Shortage,
	fields: []string{"units"}, fits: awaitsDispatch,
}

var takeReturn = &orderAction{
	Name: "return", Label: "Return", Title: "Take a return for", kind: aftersale.Return, fields: []string{"units", "restock", "refund"},
	fits: func(o *order.Order) bool {
		returnable := func(line aftersale.LineCount) bool { return line.Returnable() > 0 }
		return o.Status == order.Fulfilled && slices.ContainsFunc(o.Account().Lines, returnable)
	},
}

var refundOrder = &orderAction{
	Name: "refund", Label: "Refund", Title: "Refund", kind: aftersale.Refund, fields: []string{"amount", "for"},
	fits: func(o *order.Order) bool { return o.Status == order.Fulfilled && o.Account().Refundable().Minor > 0 },
}

// requestIn reads a request after checkout. A form has a field of units for each of the order's lines, and one of restock for
// each line that is ticked.
func requestIn(form url.Values, kind aftersale.Kind) (request aftersale.Request, err error) {
	request = aftersale.Request{Kind: kind, Carrier: typed(form, "carrier"), TrackingNumber: typed(form, "tracking")}
	if kind == aftersale.Refund {
		amount, err := money.Parse(typed(form, "amount"))
		if request.Amount = money.Given(amount); err != nil {
			return request, fault("amount", "must be a number such as 4.50, with no comma or currency sign")
		}
		request.For = purchase.ChargeKind(form.Get("for"))
		return request, nil
	}
	request.KeepMoney = kind == aftersale.Return && !form.Has("refund")
	for i := range form["units"] {
		units := aftersale.Units{Line: i + 1, Restock: slices.Contains(form["restock"], strconv.Itoa(i+1))}
		label := fmt.Sprint("the quantity of line ", units.Line)
		switch units.Quantity, err = wholeNumber(label, cmp.Or(nth(form, "units", i), "0")); {
		case err != nil:
			return request, err
		case units.Quantity < 0:
			return request, fault(label, "must not be negative")
		case units.Quantity > 0:
			request.Lines = append(request.Lines, units)
		}
	}
	if allThatIsLeft := kind == aftersale.Shipment && !form.Has("units"); request.Lines == nil && !allThatIsLeft {
		return request, fault("at least one line", "needs a quantity")
	}
	return request, nil
}

// formLine is a row of a form about units.
type formLine struct {
	lineRow
	// Most is the units that the action can apply to.
	Most    int64
	Units   string
	Restock bool
}

// formLines fills in what was typed, or else what is usual.
func formLines(rows []lineRow, kind aftersale.Kind, form url.Values) []formLine {
	lines := make([]formLine, len(rows))
	for i, row := range rows {
		line := formLine{lineRow: row, Most: row.Count.Unshipped(), Restock: true}
		if kind == aftersale.Return {
			line.Most = row.Count.Returnable()
		}
		if kind == aftersale.Shipment {
			line.Units = strconv.FormatInt(line.Most, 10)
		}
		if form.Has("units") {
			line.Units, line.Restock = nth(form, "units", i), slices.Contains(form["restock"], strconv.Itoa(i+1))
		}
		lines[i] = line
	}
	return lines
}
