package console

import (
	"slices"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
)

const (
	// recentOrders is how far back a quick search looks for part of a text, which no index can find.
	recentOrders = 10_000
	// looseMatches is how many orders it shows that only contain the text.
	looseMatches = 20
)

type ordersPage struct {
	listing[order.Order]
	Query, SKU string
	Status     order.Status
	Tabs       []statusTab
	Total      int64
	// Everywhere says that the list has all orders that contain Query. Otherwise it has those that Query names, and Loose some others.
	Everywhere bool
	Loose      []*order.Order
	// Partial says that further orders may contain Query. Recent is how many were looked at, or 0 for all.
	Partial bool
	Recent  int
}

type statusTab struct {
	Status order.Status
	Text   string
	Count  int64
}

func statusTabs(stats orders.Stats) (tabs []statusTab, total int64) {
	for _, status := range order.Statuses {
		tabs, total = append(tabs, statusTab{status, statusPills[status].Text, stats.Orders[status]}), total+stats.Orders[status]
	}
	return tabs, total
}

func (c *console) orderList(r *request) (view, error) {
	p := ordersPage{
		Query: typed(r.values, "q"), SKU: r.values.Get("sku"), Status: order.Status(r.values.Get("status")),
		Everywhere: r.values.Has("everywhere"),
	}
	stats, err := c.Orders.Stats(r.Context())
	if err != nil {
		return view{}, err
	}
	p.Tabs, p.Total = statusTabs(stats)
	quick := p.Query != "" && !p.Everywhere && p.SKU == ""
	p.listing, err = list(r, func(after store.Cursor, limit int) (store.Page[order.Order], error) {
		if quick {
			return c.Orders.Named(r.Context(), p.Query, p.Status, after, limit)
		}
		return c.Orders.List(r.Context(), orders.Filter{Status: p.Status, Text: p.Query, SKU: p.SKU}, after, limit)
	})
	if err == nil && quick && p.Page == 1 {
		err = c.addLooseMatches(r, &p)
	}
	v := show("orders", "orders", "Orders", p)
	v.Live = p.Query == "" && p.SKU == ""
	return p.or(v), err
}

func (c *console) addLooseMatches(r *request, p *ordersPage) error {
	byID, err := c.Orders.WithIDFrom(r.Context(), p.Query, looseMatches)
	if err != nil {
		return err
	}
	from, err := c.Orders.StartOfNewest(r.Context(), recentOrders)
	if err != nil {
		return err
	}
	recent, err := c.Orders.List(r.Context(), orders.Filter{Status: p.Status, Text: p.Query, From: from}, nil, pageRows)
	for _, o := range slices.Concat(byID[:min(1, len(byID))], recent.Items, byID) {
		same := func(other *order.Order) bool { return other.ID == o.ID }
		switch {
		case slices.ContainsFunc(p.Items, same), slices.ContainsFunc(p.Loose, same), p.Status != "" && o.Status != p.Status:
		case o.ID == p.Query || nameOf(o) == p.Query:
			p.Items = slices.Insert(p.Items, 0, o)
		case len(p.Loose) < looseMatches:
			p.Loose = append(p.Loose, o)
		default:
			p.Partial = true
		}
	}
	if p.Partial = p.Partial || recent.Next != nil || !from.IsZero(); !from.IsZero() {
		p.Recent = recentOrders
	}
	return err
}
