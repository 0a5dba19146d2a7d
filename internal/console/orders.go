package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
)

type ordersPage struct {
	listing[order.Order]
	Query, By string
	Status    order.Status
	Statuses  []order.Status
}

func (c *console) listOrders(ctx context.Context, r *http.Request, filter orders.Filter) (listing[order.Order], error) {
	return list(r, func(after store.Cursor, limit int) (store.Page[order.Order], error) {
		return c.Orders.List(ctx, filter, after, limit)
	})
}

func (c *console) orderList(ctx context.Context, r *http.Request) (v view, err error) {
	p := ordersPage{Query: strings.TrimSpace(r.FormValue("q")), By: r.FormValue("by"), Status: order.Status(r.FormValue("status")), Statuses: order.Statuses[:]}
	if p.Query != "" && p.By == "" {
		if o, err := c.Orders.Order(ctx, p.Query); !errors.Is(err, orders.ErrNoOrder) {
			p.Items = []*order.Order{o}
			return show("orders", "orders", "Orders", p), err
		}
	}
	if p.By != "reference" {
		p.listing, err = c.listOrders(ctx, r, orders.Filter{Status: p.Status, CustomerID: p.Query})
	}
	if err == nil && p.Query != "" && p.By != "customer" && len(p.Items) == 0 {
		p.listing, err = c.listOrders(ctx, r, orders.Filter{Status: p.Status, Reference: p.Query})
	}
	return show("orders", "orders", "Orders", p), err
}

func (c *console) attention(ctx context.Context, r *http.Request) (view, error) {
	flagged, err := c.listOrders(ctx, r, orders.Filter{Attention: true})
	return show("attention", "attention", "Needs attention", flagged).live(), err
}

type orderPage struct {
	*order.Order
	Timeline   timeline
	Cancelable bool
}

func (c *console) order(ctx context.Context, r *http.Request) (view, error) {
	o, err := c.Orders.Order(ctx, r.PathValue("id"))
	if err != nil {
		return view{}, err
	}
	p := orderPage{Order: o, Cancelable: o.Status != order.Cancelling && o.Status != order.Cancelled && o.WhyNotCancel() == nil}
	p.Timeline, err = c.timeline(ctx, o)
	return show("order", "orders", "Order "+o.ID, p).live(), err
}

func (c *console) actOnOrder(ctx context.Context, r *http.Request) (string, error) {
	id, name, note := r.PathValue("id"), r.PathValue("action"), strings.TrimSpace(r.PostForm.Get("note"))
	step, outcome := message.Step(r.PostForm.Get("step")), r.PostForm.Get("outcome")
	var action orders.Action
	switch {
	case name == "cancel":
		action = orders.Cancel(note)
	case name == "retry":
		action = orders.Retry(note)
	case name == "resolve":
		action = orders.Resolve(order.Resolution(outcome), string(step), note)
	case name == "answer" && (outcome == "ok" || outcome == "refused"):
		action = api.StepAnswer{Status: outcome, Reason: note, Undo: true}.Action(step)
	default:
		return "", order.ErrUnfitting
	}
	_, err := c.Orders.ActOn(ctx, action, id)
	return orderURL(id, "", url.Values{"done": {name}}), err
}

// orderURL is the address of an order's page, or with a suffix such as "/cancel" of one of its forms.
// An id that a browser or a proxy would take for a step between folders goes into the query.
func orderURL(id, suffix string, query url.Values) string {
	if id == "." || id == ".." || id == "/" {
		query.Set("id", id)
		id = api.InQuery
	}
	return strings.TrimSuffix("/console/orders/"+url.PathEscape(id)+suffix+"?"+query.Encode(), "?")
}

func (c *console) retryFlagged(ctx context.Context, r *http.Request) (string, error) {
	_, err := c.Orders.Act(ctx, orders.Retry(""), r.PostForm[selection]...)
	return "/console/attention?done=retry", err
}
