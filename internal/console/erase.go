package console

import (
	"slices"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
)

// erase erases the customer of an order, and so all of their orders.
func (c *console) erase(r *request) (view, error) {
	o, err := c.Orders.Order(r.Context(), r.PathValue("id"))
	if err != nil {
		return view{}, err
	}
	form, back := show("erase", "orders", "Erase the customer", o), goTo(orderURL(o.ID))
	if !o.Erased && !r.posted() {
		return form, nil
	} else if !o.Erased {
		api.TakeAnyTime(r.w)
		erased, err := c.Orders.EraseCustomer(r.Context(), o.CustomerID)
		if err != nil {
			return form.refused(c.explain(r, err)), nil
		} else if erased > 0 {
			return back.saying(good, "You erased the customer from "+some(erased, "order")+"."), nil
		}
		if o, err = c.Orders.Order(r.Context(), o.ID); err != nil {
			return view{}, err
		}
	}
	return back.saying(warn, c.tell(r, eraser(o), "erased the customer", o.ErasedAt())+" Nothing more was done."), nil
}

func eraser(o *order.Order) string {
	if i := slices.IndexFunc(o.Journal, func(fact message.Fact) bool { return fact.Type == message.OrderErased }); i >= 0 {
		return o.Journal[i].Actor
	}
	return ""
}
