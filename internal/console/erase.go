package console

import (
	"net/http"
	"slices"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
)

type erasePage struct {
	Order *order.Order
	// Count is how many orders have exactly this customer id, and so are erased. Theirs has the newest of them.
	Count  int
	Theirs []*order.Order
	// Similar has some orders of other customer ids that may be the same person's.
	Similar []*order.Order
}

// erase erases the customer of an order, and so all of their orders.
func (c *console) erase(r *request) (view, error) {
	o, err := c.Orders.Order(r.Context(), r.PathValue("id"))
	if err != nil {
		return view{}, err
	} else if o.Erased {
		return goTo(orderURL(o.ID)).saying(warn, c.tell(r, eraser(o), "erased the customer", o.ErasedAt())+" Nothing more was done."), nil
	}
	api.TakeAnyTime(r.w)
	p, err := c.erasePage(r, o)
	form := show("erase", "orders", "Erase the customer", p)
	if err != nil || !r.posted() {
		return form, err
	}
	if seen := seenIn(r.values.Get("seen"), int64(p.Count)); int64(p.Count) > seen {
		return form.refused(http.StatusConflict, "The customer has placed another order since you opened this form. Check the list again."), nil
	}
	switch erased, err := c.Orders.EraseCustomer(r.Context(), o.CustomerID); {
	case err != nil:
		return form.refused(c.explain(r, err)), nil
	case erased == 0:
		return goTo(orderURL(o.ID)).saying(warn, "Someone has just erased the customer. Nothing more was done."), nil
	default:
		return goTo(orderURL(o.ID)).saying(good, "You erased the customer from "+some(erased, "order")+"."), nil
	}
}

func (c *console) erasePage(r *request, o *order.Order) (erasePage, error) {
	p := erasePage{Order: o}
	for after, more := store.Cursor(nil), true; more; more = after != nil {
		page, err := c.Orders.List(r.Context(), orders.Filter{CustomerID: o.CustomerID}, after, api.MaxBulk)
		if err != nil {
			return p, err
		}
		theirs := slices.DeleteFunc(page.Items, func(other *order.Order) bool { return other.Erased })
		p.Theirs = append(p.Theirs, theirs[:min(len(theirs), pageRows-len(p.Theirs))]...)
		p.Count, after = p.Count+len(theirs), page.Next
	}
	for _, text := range slices.DeleteFunc([]string{o.CustomerID, o.Email}, func(text string) bool { return text == "" }) {
		page, err := c.Orders.Named(r.Context(), text, "", nil, api.MaxBulk)
		if err != nil {
			return p, err
		}
		for _, other := range page.Items {
			listed := slices.ContainsFunc(p.Similar, func(similar *order.Order) bool { return similar.ID == other.ID })
			if other.CustomerID != o.CustomerID && !other.Erased && !listed && len(p.Similar) < pageRows {
				p.Similar = append(p.Similar, other)
			}
		}
	}
	return p, nil
}

func eraser(o *order.Order) string {
	if i := slices.IndexFunc(o.Facts, func(fact message.Fact) bool { return fact.Type == message.OrderErased }); i >= 0 {
		return o.Facts[i].Actor
	}
	return ""
}
