package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/service/inventory"
)

// countRow is one product of the form for counts. Each row is a form of its own, which carries all that it showed.
type countRow struct {
	*stock.Product
	Units string
	// seen is the number of the product's last movement when the row was shown.
	seen int64
	// At is when the row was shown, or when the person says that they counted. What moves after it is applied on top.
	At time.Time
	// StartsTracking says that the row showed the product as untracked, and said that a count would track it.
	StartsTracking bool
	// Doubt says why the row has come back unsaved.
	Doubt string
}

// Ticket spells what the row showed, for its hidden field.
func (row *countRow) Ticket() string {
	return fmt.Sprintf("%d:%d:%t", row.seen, row.At.UnixMicro(), row.StartsTracking)
}

// readTicket restores what the row showed. A program that posts without a part acts on the present state of that part.
func (row *countRow) readTicket(ticket string) {
	seen, rest, _ := strings.Cut(ticket, ":")
	at, untracked, _ := strings.Cut(rest, ":")
	row.seen = seenIn(seen, row.LastMovement)
	if micros, err := strconv.ParseInt(at, 10, 64); err == nil {
		row.At = time.UnixMicro(micros).UTC()
	}
	if shownUntracked, err := strconv.ParseBool(untracked); err == nil {
		row.StartsTracking = shownUntracked
	}
}

type countPage struct {
	*doubts
	Rows   []*countRow
	Reason string
	// Back is the page of the stock list on which the products were ticked, if they were.
	Back string
}

// Action is where the form is sent.
func (p *countPage) Action() string {
	return withQuery("/console/stock/count", url.Values{"back": {p.Back}})
}

// takenLayout is the value of a browser's field for a date and a time.
const takenLayout = "2006-01-02T15:04"

// countStock takes the counts of many products in one form. A row that is left empty stays as it is.
func (c *console) countStock(r *request) (view, error) {
	query := r.URL.Query()
	p := &countPage{doubts: doubtsOf(r), Reason: typed(r.values, "reason")}
	if path, _, _ := strings.Cut(query.Get("back"), "?"); path == "/console/stock" {
		p.Back = query.Get("back")
	}
	back := goTo(cmp.Or(p.Back, "/console/stock"))
	skus, err := selected(r)
	if err != nil || len(skus) == 0 {
		return back.saying(warn, "Tick at least one product first."), err
	}
	if len(skus) == 1 && p.Back == "" {
		back = goTo(productURL(skus[0]))
	}
	at, badTime := c.timeOfCount(query.Get("taken"))
	for i, sku := range skus {
		product, err := c.Inventory.Product(r.Context(), sku)
		if err != nil {
			return view{}, err
		}
		row := &countRow{Product: &product, Units: nth(r.values, "units", i), At: at, StartsTracking: product.Untracked}
		row.readTicket(nth(r.values, "movement", i))
		p.Rows = append(p.Rows, row)
	}
	form, timeForm := show("count", "stock", "Count stock", p), show("time-of-count", "stock", "Count stock", p)
	switch {
	case badTime != nil:
		return timeForm.refused(c.explain(r, badTime)), nil
	case query.Has("earlier"):
		return timeForm, nil
	case !r.posted():
		return form, nil
	}
	if back.Notice, err = c.saveCounts(r, p); err != nil {
		return form.refused(c.explain(r, err)), nil
	}
	if p.Rows = slices.DeleteFunc(p.Rows, func(row *countRow) bool { return row.Doubt == "" }); len(p.Rows) > 0 {
		form.status, form.Notice = http.StatusConflict, back.Notice
		return form, nil
	}
	return back, nil
}

// timeOfCount reads the time at which a person says that they counted. Without one, and after an error, it returns the present.
func (c *console) timeOfCount(text string) (time.Time, error) {
	if text == "" {
		return c.Now(), nil
	}
	at, err := time.ParseInLocation(takenLayout, text, c.Zone)
	if err != nil || at.After(c.Now()) {
		return c.Now(), fault("the time of the count", "must be a date and a time in the past")
	}
	return at, nil
}

// saveCounts checks every row before it saves any. A row that a person must look at again gets a Doubt.
func (c *console) saveCounts(r *request, p *countPage) (n notice, _ error) {
	rows := slices.DeleteFunc(slices.Clone(p.Rows), func(row *countRow) bool { return row.Units == "" })
	if len(rows) == 0 {
		return n, fault("at least one product", "needs a count")
	}
	settings := make([]stock.Setting, len(rows))
	for i, row := range rows {
		units, err := wholeNumber("the count of "+row.SKU, row.Units)
		settings[i] = stock.Setting{SKU: row.SKU, OnHand: &units, Reason: p.Reason, CountedAt: row.At}
		if row.StartsTracking {
			settings[i].Tracked = new(true)
		}
		if err = cmp.Or(err, settings[i].Check().Err()); err != nil {
			return n, err
		}
	}
	done, repeated := 0, 0
	for i, row := range rows {
		saved, repeats, err := c.saveCount(r, p.doubts, row, settings[i])
		switch {
		case err != nil:
			return n, err
		case saved != nil:
			text := english.Sprintf("%s: %d on hand", row.SKU, saved.OnHand())
			if counted := *settings[i].OnHand; counted != saved.OnHand() {
				text += english.Sprintf(", which is your count of %d plus the stock movements since", counted)
			}
			done, n.Links = done+1, append(n.Links, link{text, productURL(row.SKU)})
		case repeats != nil:
			repeated, n.Links = repeated+1, slices.Insert(n.Links, 0, link{c.tellMovement(r, repeats), productURL(row.SKU)})
		}
	}
	return n.counting("counted", "product", done, repeated, len(rows)), nil
}

// saveCount returns the saved product, or else the count that this one repeats. If it returns neither, the row has a Doubt.
func (c *console) saveCount(
	r *request, d *doubts, row *countRow, setting stock.Setting,
) (saved *stock.Product, repeats *stock.Movement, _ error) {
	units := *setting.OnHand
	if units-row.OnHand() >= barcodeLike && d.raise("large", units) {
		row.Doubt = mayBeBarcode(units)
		return nil, nil, nil
	}
	setting.ExcludesBooked = d.isSettled("booked", units)
	changes, err := c.changeStock(r, row.SKU, row.seen, func(*stock.Movement) bool { return true }, func(unless inventory.Objection) error {
		product, _, err := c.Inventory.Set(r.Context(), setting, unless)
		if err == nil {
			saved = &product
		}
		return err
	})
	ambiguous, isAmbiguous := errors.AsType[stock.AmbiguousCountError](err)
	switch {
	case isAmbiguous:
		d.raise("booked", units)
		row.Doubt = english.Sprintf("This would add %s, and bookings in the 24 hours before the count took out %d. "+
			"Leave out booked parcels that are still in the warehouse, or their units will be sold again.",
			some(ambiguous.Rise, "unit"), ambiguous.Booked)
	case errors.Is(err, stock.ErrOutdatedCount):
		row.At, row.Doubt = row.CountedAt, "A later count has been saved. If you save yours again, it replaces that count."
	case err != nil || saved != nil:
		return saved, nil, err
	case changes[0].Kind == stock.Count && countOf(changes[0]) == units:
		return nil, changes[0], nil
	case changes[0].Kind == stock.Adjustment:
		row.Doubt = c.tellMovement(r, changes[0]) + " If you save again, that change is applied on top of your count."
	default:
		row.Doubt = c.tellMovement(r, changes[0]) + " If you save again, your count replaces that count."
	}
	if len(changes) > 0 {
		if row.seen = changes[0].Number; row.CountedAt.After(row.At) {
			row.At = row.CountedAt
		}
	}
	return nil, nil, nil
}
