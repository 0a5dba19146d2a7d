package console

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"ordersaga/internal/api"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/service/inventory"
)

// A form about stock carries the number of the product's last movement, as one about an order carries its revision.

// changesSince returns the changes that people have made to a product's count after a movement, newest first.
// Sales, returns and edits of its details overtake no form.
func (c *console) changesSince(r *request, p *stock.Product, seen int64) ([]*stock.Movement, error) {
	if p.LastMovement <= seen {
		return nil, nil
	}
	page, err := c.Inventory.Movements(r.Context(), p.SKU, nil, int(min(p.LastMovement-seen+1, api.MaxBulk)))
	return slices.DeleteFunc(page.Items, func(m *stock.Movement) bool {
		edit := m.Reason == stock.DetailsEdited && m.Delta == 0
		return m.Number <= seen || edit || (m.Kind != stock.Count && m.Kind != stock.Import && m.Kind != stock.Adjustment)
	}), err
}

// changeStock makes a change, unless one that a person has made since overtakes it. Either way it returns the changes since.
func (c *console) changeStock(
	r *request, sku string, seen int64, overtakes func(*stock.Movement) bool, change func(inventory.Objection) error,
) ([]*stock.Movement, error) {
	for {
		p, err := c.Inventory.Product(r.Context(), sku)
		if err != nil {
			return nil, err
		}
		changes, err := c.changesSince(r, &p, seen)
		if err != nil || slices.ContainsFunc(changes, overtakes) {
			return changes, err
		}
		err = change(func(locked *stock.Product) error {
			if locked.LastMovement != p.LastMovement {
				return errOvertaken
			}
			return nil
		})
		if !errors.Is(err, errOvertaken) {
			return changes, err
		}
	}
}

// countOf returns the number that a person gave for a count, without what had moved since they counted.
func countOf(m *stock.Movement) int64 {
	if m.CountedAt.IsZero() {
		return m.OnHand
	}
	return m.Counted
}

func stockDeed(m *stock.Movement) string {
	switch {
	case m.Kind != stock.Adjustment:
		return english.Sprintf("counted %d of %s", countOf(m), m.SKU)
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
	did := stockDeed(m)
	if m.Reason != "" {
		did += " (" + m.Reason + ")"
	}
	return c.tell(r, actor, did, m.Time)
}

type productForm struct {
	*doubts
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
	seen, doubts := seenIn(r.values.Get("seen"), p.LastMovement), doubtsOf(r)
	form := func(seen int64) view {
		return show("adjust", "stock", "Adjust "+p.SKU, productForm{doubts, &p, r.values, seen})
	}
	if !r.posted() {
		changes, err := c.changesSince(r, &p, seen)
		if len(changes) > 0 {
			return form(seen).saying(warn, "Since you opened this form: "+c.tellMovement(r, changes[0])), nil
		}
		return form(seen), err
	}
	delta, err := wholeNumber("the number of units", r.values.Get("delta"))
	if err != nil {
		return form(seen).refused(c.explain(r, err)), nil
	} else if delta >= barcodeLike && doubts.raise("large", delta) {
		return form(seen).refused(http.StatusConflict, mayBeBarcode(delta)), nil
	}
	wanted := adjustment{inventory.Adjustment{SKU: p.SKU, Delta: delta, Reason: typed(r.values, "reason")}, r.caller.Name}
	var after stock.Product
	changes, err := c.changeStock(r, p.SKU, seen, wanted.mayOverlap, func(unless inventory.Objection) (err error) {
		after, err = c.Inventory.Adjust(r.Context(), "console:"+rand.Text(), wanted.Adjustment, unless)
		return err
	})
	back := goTo(productURL(p.SKU))
	switch repeated, overlapping := slices.IndexFunc(changes, wanted.repeats), slices.IndexFunc(changes, wanted.mayOverlap); {
	case errors.Is(err, inventory.ErrOutOfRange) && delta < 0:
		why := english.Sprintf("Only %d are available to remove. "+
			"If the shelf has fewer units than are committed to orders, enter a count instead.", p.Available)
		return form(seen).refused(http.StatusConflict, why), nil
	case err != nil:
		return form(seen).refused(c.explain(r, err)), nil
	case repeated >= 0:
		return back.saying(warn, c.tellMovement(r, changes[repeated])+" It was not done a second time."), nil
	case overlapping >= 0:
		why := c.tellMovement(r, changes[overlapping]) + " Send the form again if it still applies."
		return form(changes[0].Number).refused(http.StatusConflict, why), nil
	}
	did := stockDeed(&stock.Movement{SKU: p.SKU, Cause: stock.Cause{Kind: stock.Adjustment}, Delta: delta})
	text := english.Sprintf("You %s, which made %d on hand.", did, after.OnHand())
	if len(changes) > 0 {
		text += " Before your change: " + c.tellMovement(r, changes[0])
	}
	return back.saying(good, text), nil
}

// adjustment is one that a person asks for. The person has no name on a server without tokens.
type adjustment struct {
	inventory.Adjustment
	by string
}

// repeats reports a movement that is this adjustment, made by an earlier click or by a second person.
func (a adjustment) repeats(m *stock.Movement) bool {
	return m.Kind == stock.Adjustment && m.Delta == a.Delta && strings.EqualFold(m.Reason, a.Reason)
}

// mayOverlap reports a movement that may already cover the units of this adjustment, so that the person must be asked.
// Only another person's adjustment with another reason, such as another delivery note, is surely about other units.
func (a adjustment) mayOverlap(m *stock.Movement) bool {
	return m.Kind != stock.Adjustment || m.Actor == a.by || m.Reason == "" || a.Reason == "" || strings.EqualFold(m.Reason, a.Reason)
}
