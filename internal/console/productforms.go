package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	stock "ordersaga/internal/domain/inventory"
)

var errTaken = errors.New("the SKU is taken")

// addProduct never changes a product that exists, nor makes a twin of one that differs only in case or in invisible characters.
func (c *console) addProduct(r *request) (view, error) {
	doubts := doubtsOf(r)
	form := show("add-product", "stock", "Add a product", productForm{doubts: doubts, Form: r.values})
	if !r.posted() {
		return form, nil
	}
	units, err := wholeNumber("the count", cmp.Or(typed(r.values, "count"), "0"))
	if err != nil {
		return form.refused(c.explain(r, err)), nil
	} else if units >= barcodeLike && doubts.raise("large", units) {
		return form.refused(http.StatusConflict, mayBeBarcode(units)), nil
	}
	setting := stock.Setting{SKU: stock.WithoutInvisibles(r.values.Get("sku")), Name: typed(r.values, "name"), OnHand: &units}
	if setting.Tracked = new(!r.values.Has("untracked")); !*setting.Tracked && typed(r.values, "count") == "" {
		setting.OnHand = nil // Nobody has counted it, so tracking it later must ask for a count.
	}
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
		return c.answerTaken(r, form, setting.SKU, setting, units)
	case err != nil:
		return form.refused(c.explain(r, err)), nil
	case len(twins) > 0:
		return c.answerTaken(r, form, twins[0], setting, units)
	}
	return goTo(productURL(setting.SKU)).saying(good, english.Sprintf("You added %s, with %d on hand.", setting.SKU, units)), nil
}

func (c *console) answerTaken(r *request, form view, sku string, wanted stock.Setting, units int64) (view, error) {
	p, err := c.Inventory.Product(r.Context(), sku)
	if err != nil {
		return view{}, err
	}
	if justAdded := p.LastMovement == 1 && p.SKU == wanted.SKU && p.Name == wanted.Name; justAdded {
		changes, err := c.changesSince(r, &p, 0)
		if len(changes) > 0 && changes[0].OnHand == units {
			return goTo(productURL(sku)).saying(warn, "The product has been added already: "+c.tellMovement(r, changes[0])), err
		}
	}
	form = form.refused(http.StatusConflict, "There is a product with this SKU already.")
	form.Notice.Links = []link{{english.Sprintf("%s %s, %d on hand", p.SKU, p.Name, p.OnHand()), productURL(sku)}}
	return form, nil
}

type editPage struct {
	Product *stock.Product
	// Typed is what the fields hold.
	Typed stock.Details
	shown stock.Details
}

// Action is where the form is sent. It carries the details that the form first showed.
func (p editPage) Action() string {
	shown := url.Values{"shownName": {p.shown.Name}, "shownUntracked": {strconv.FormatBool(p.shown.Untracked)}}
	return withQuery(productURL(p.Product.SKU, "edit"), shown)
}

// editProduct saves only the details that the person has changed.
func (c *console) editProduct(r *request) (view, error) {
	product, err := c.Inventory.Product(r.Context(), r.PathValue("sku"))
	if err != nil {
		return view{}, err
	}
	present := stock.Details{Name: product.Name, Untracked: product.Untracked}
	p := editPage{Product: &product, Typed: present, shown: present}
	if query := r.URL.Query(); query.Has("shownName") {
		p.shown = stock.Details{Name: query.Get("shownName"), Untracked: query.Get("shownUntracked") == "true"}
	}
	if r.values.Has("name") {
		p.Typed = stock.Details{Name: cmp.Or(typed(r.values, "name"), p.shown.Name), Untracked: r.values.Has("untracked")}
	}
	form := func() view { return show("edit-product", "stock", "Edit "+product.SKU, p) }
	if !r.posted() {
		return form(), nil
	}
	after, err := c.Inventory.Edit(r.Context(), product.SKU, p.shown, p.Typed)
	switch {
	case errors.Is(err, stock.ErrRenamed):
		if p.Typed.Untracked == p.shown.Untracked {
			p.Typed.Untracked = present.Untracked
		}
		p.shown = present
		why := "Somebody has renamed the product to “" + product.Name + "”. Send the form again to replace that name."
		return form().refused(http.StatusConflict, why), nil
	case err != nil:
		return form().refused(c.explain(r, err)), nil
	case p.shown.Untracked && !p.Typed.Untracked && after.Untracked:
		count := withQuery("/console/stock/count", url.Values{"id": {product.SKU}})
		return goTo(count).saying(warn, product.SKU+" has no up-to-date count, so it is not tracked yet. Count it to start tracking."), nil
	}
	return goTo(productURL(product.SKU)).saying(good, "You saved the details of "+product.SKU+"."), nil
}
