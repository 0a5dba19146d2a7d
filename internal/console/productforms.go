package console

import (
	"cmp"
	"errors"
	"net/http"

	stock "ordersaga/internal/domain/inventory"
)

var errTaken = errors.New("the SKU is taken")

// addProduct never changes a product that exists, nor makes a twin of one that differs only in case or in spaces at its ends.
func (c *console) addProduct(r *request) (view, error) {
	form := show("add-product", "stock", "Add a product", productForm{Form: r.values})
	if !r.posted() {
		return form, nil
	}
	units, err := wholeNumber("the count", cmp.Or(typed(r.values, "count"), "0"))
	if err != nil {
		return form.refused(c.explain(r, err)), nil
	}
	setting := stock.Setting{SKU: typed(r.values, "sku"), Name: typed(r.values, "name"), OnHand: &units}
	setting.Tracked = new(!r.values.Has("untracked"))
	if err := setting.Check().Err(); err != nil {
		return form.refused(c.explain(r, err)), nil
	}
	twins, err := c.Inventory.Spellings(r.Context(), setting.SKU)
	if err == nil && len(twins) == 0 {
		_, _, err = c.Inventory.Set(r.Context(), setting, func(locked *stock.Product) error {
			if locked != nil {
				return errTaken
			}
			return nil
		})
	}
	switch {
	case errors.Is(err, errTaken):
		return c.answerTaken(r, form, setting.SKU, setting)
	case err != nil:
		return form.refused(c.explain(r, err)), nil
	case len(twins) > 0:
		return c.answerTaken(r, form, twins[0], setting)
	}
	return goTo(productURL(setting.SKU)).saying(good, english.Sprintf("You added %s, with %d on hand.", setting.SKU, units)), nil
}

func (c *console) answerTaken(r *request, form view, sku string, wanted stock.Setting) (view, error) {
	p, err := c.Inventory.Product(r.Context(), sku)
	if err != nil {
		return view{}, err
	}
	if justAdded := p.LastMovement == 1 && p.SKU == wanted.SKU && p.Name == wanted.Name; justAdded {
		first, err := c.changedSince(r, &p, 0)
		if first != nil && first.OnHand == *wanted.OnHand {
			return goTo(productURL(sku)).saying(warn, "The product has been added already: "+c.tellMovement(r, first)), err
		}
	}
	form = form.refused(http.StatusConflict, "There is a product with this SKU already.")
	form.Notice.Links = []link{{english.Sprintf("%s %s, %d on hand", p.SKU, p.Name, p.OnHand()), productURL(sku)}}
	return form, nil
}

// detailsEdited is the reason of the movement that an edit leaves. It is a count in kind, though nobody has counted.
const detailsEdited = "the details were edited"

func (c *console) editProduct(r *request) (view, error) {
	p, err := c.Inventory.Product(r.Context(), r.PathValue("sku"))
	if err != nil {
		return view{}, err
	}
	wasUntracked := p.Untracked
	if r.values.Has("name") {
		p.Name, p.Untracked = typed(r.values, "name"), r.values.Has("untracked")
	}
	form := show("edit-product", "stock", "Edit "+p.SKU, productForm{Product: &p})
	if !r.posted() {
		return form, nil
	}
	// A setting must have a count. Taking it from the locked row leaves the stock as it is, whatever has been sold meanwhile.
	setting := stock.Setting{SKU: p.SKU, Name: p.Name, Available: new(int64), Reason: detailsEdited}
	keepCount := func(locked *stock.Product) error { *setting.Available = locked.Available; return nil }
	if p.Untracked != wasUntracked {
		// Committed units come out of a tracked product's count alone, so what is available changes and what is on hand stays.
		setting.Tracked, setting.Available, setting.OnHand = new(!p.Untracked), nil, new(int64)
		keepCount = func(locked *stock.Product) error { *setting.OnHand = max(0, locked.OnHand()); return nil }
	}
	if _, _, err := c.Inventory.Set(r.Context(), setting, keepCount); err != nil {
		return form.refused(c.explain(r, err)), nil
	}
	return goTo(productURL(p.SKU)).saying(good, "You saved the details of "+p.SKU+"."), nil
}
