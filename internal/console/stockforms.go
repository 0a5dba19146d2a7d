package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"ordersaga/internal/api"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/service/inventory"
)

// A form about stock carries the number of the product's last movement, as one about an order carries its revision.

// changedSince returns a person's latest change of a product's count after a movement, or nil.
// Sales, returns and edits of its details overtake no form.
func (c *console) changedSince(r *request, p *stock.Product, seen int64) (*stock.Movement, error) {
	if p.LastMovement <= seen {
		return nil, nil
	}
	page, err := c.Inventory.Movements(r.Context(), p.SKU, nil, int(min(p.LastMovement-seen+1, api.MaxBulk)))
	for _, m := range page.Items {
		edit := m.Reason == detailsEdited && m.Delta == 0
		if m.Number > seen && !edit && (m.Kind == stock.Count || m.Kind == stock.Import || m.Kind == stock.Adjustment) {
			return m, nil
		}
	}
	return nil, err
}

// changeStock makes a change unless a person has made one since, which it then returns.
func (c *console) changeStock(r *request, sku string, seen int64, change func(inventory.Objection) error) (*stock.Movement, error) {
	for {
		p, err := c.Inventory.Product(r.Context(), sku)
		if err != nil {
			return nil, err
		}
		if first, err := c.changedSince(r, &p, seen); first != nil || err != nil {
			return first, err
		}
		err = change(func(locked *stock.Product) error {
			if locked.LastMovement != p.LastMovement {
				return errOvertaken
			}
			return nil
		})
		if !errors.Is(err, errOvertaken) {
			return nil, err
		}
	}
}

func stockDeed(m *stock.Movement) string {
	switch {
	case m.Kind != stock.Adjustment:
		return english.Sprintf("counted %d of %s", m.OnHand, m.SKU)
	case m.Delta < 0:
		return fmt.Sprintf("removed %s from %s", some(-m.Delta, "unit"), m.SKU)
	}
	return fmt.Sprintf("added %s to %s", some(m.Delta, "unit"), m.SKU)
}

func (c *console) tellMovement(r *request, m *stock.Movement) string {
	actor := m.Actor
	if c.server.Roster.Open() {
		actor = ""
	}
	return c.tell(r, actor, stockDeed(m), m.Time)
}

type productForm struct {
	Product *stock.Product
	Form    url.Values
	Seen    int64
}

func (c *console) adjust(r *request) (view, error) {
	p, err := c.Inventory.Product(r.Context(), r.PathValue("sku"))
	if err != nil {
		return view{}, err
	} else if !r.posted() && !r.values.Has("seen") {
		return pin(r, p.LastMovement), nil
	}
	seen, back := seenIn(r.values.Get("seen"), p.LastMovement), goTo(productURL(p.SKU))
	form := func(seen int64) view {
		return show("adjust", "stock", "Adjust "+p.SKU, productForm{&p, r.values, seen})
	}
	if !r.posted() {
		first, err := c.changedSince(r, &p, seen)
		if first != nil {
			return form(seen).saying(warn, "Since you opened this form: "+c.tellMovement(r, first)), nil
		}
		return form(seen), err
	}
	delta, err := wholeNumber("the number of units", r.values.Get("delta"))
	if err != nil {
		return form(seen).refused(c.explain(r, err)), nil
	}
	var after stock.Product
	first, err := c.changeStock(r, p.SKU, seen, func(unless inventory.Objection) (err error) {
		adjustment := inventory.Adjustment{SKU: p.SKU, Delta: delta, Reason: typed(r.values, "reason")}
		after, err = c.Inventory.Adjust(r.Context(), "console:"+rand.Text(), adjustment, unless)
		return err
	})
	switch {
	case errors.Is(err, inventory.ErrOutOfRange) && delta < 0:
		why := english.Sprintf("Only %d are available to remove. If the shelf has fewer than orders were promised, count it.", p.Available)
		return form(seen).refused(http.StatusConflict, why), nil
	case err != nil:
		return form(seen).refused(c.explain(r, err)), nil
	case first != nil && first.Kind == stock.Adjustment && first.Delta == delta:
		return back.saying(warn, c.tellMovement(r, first)+" It was not done a second time."), nil
	case first != nil:
		return form(first.Number).refused(http.StatusConflict, c.tellMovement(r, first)+" Send the form again if it still applies."), nil
	}
	did := stockDeed(&stock.Movement{SKU: p.SKU, Cause: stock.Cause{Kind: stock.Adjustment}, Delta: delta})
	return back.saying(good, english.Sprintf("You %s, which made %d on hand.", did, after.OnHand())), nil
}

type countRow struct {
	*stock.Product
	Units string
	Seen  int64
}

type countPage struct {
	Rows   []countRow
	Reason string
}

// countStock takes the counts of many products in one form. A row that is left empty stays as it is.
func (c *console) countStock(r *request) (view, error) {
	skus, err := selected(r)
	if err != nil || len(skus) == 0 {
		return goTo("/console/stock").saying(warn, "Tick at least one product first."), err
	}
	p := countPage{Reason: typed(r.values, "reason")}
	for i, sku := range skus {
		product, err := c.Inventory.Product(r.Context(), sku)
		if err != nil {
			return view{}, err
		}
		p.Rows = append(p.Rows, countRow{&product, nth(r.values, "units", i), seenIn(nth(r.values, "movement", i), product.LastMovement)})
	}
	form := show("count", "stock", "Count stock", p)
	if !r.posted() {
		return form, nil
	}
	back := goTo("/console/stock")
	if len(skus) == 1 {
		back = goTo(productURL(skus[0]))
	}
	if back.Notice, err = c.saveCounts(r, p); err != nil {
		return form.refused(c.explain(r, err)), nil
	}
	return back, nil
}

// saveCounts checks every row before it saves any.
func (c *console) saveCounts(r *request, p countPage) (n notice, _ error) {
	rows := slices.DeleteFunc(slices.Clone(p.Rows), func(row countRow) bool { return row.Units == "" })
	if len(rows) == 0 {
		return n, fault("at least one product", "needs a count")
	}
	settings := make([]stock.Setting, len(rows))
	for i, row := range rows {
		units, err := wholeNumber("the count of "+row.SKU, row.Units)
		settings[i] = stock.Setting{SKU: row.SKU, OnHand: &units, Reason: p.Reason}
		if err = cmp.Or(err, settings[i].Check().Err()); err != nil {
			return n, err
		}
	}
	done, repeated := 0, 0
	for i, setting := range settings {
		first, err := c.changeStock(r, setting.SKU, rows[i].Seen, func(unless inventory.Objection) error {
			_, _, err := c.Inventory.Set(r.Context(), setting, unless)
			return err
		})
		switch {
		case err != nil:
			return n, err
		case first == nil:
			done, n.Links = done+1, append(n.Links, link{
				english.Sprintf("%s: %d on hand", setting.SKU, *setting.OnHand), productURL(setting.SKU),
			})
			continue
		case first.Kind == stock.Count && first.OnHand == *setting.OnHand:
			repeated++
		}
		n.Links = slices.Insert(n.Links, 0, link{c.tellMovement(r, first), productURL(setting.SKU)})
	}
	return n.counting("counted", "product", done, repeated, len(rows)), nil
}
