package console

import (
	"context"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/store"
)

// workList is orders that wait for a person, with what can be done to a selection of them.
type workList struct {
	Name, Title string
	// Empty and Advice are shown in place of no rows.
	Empty, Advice string
	actions       []*orderAction
	read          func(*orders.Service, context.Context, store.Cursor, int) (store.Page[order.Order], error)
	count         func(badges) int
}

var workLists = []workList{
	{
		Name: "attention", Title: "Needs attention", Empty: "Nothing needs a person",
		Advice:  "An order appears here if a provider refuses to undo it or gives no clear answer, or if it is disputed or may be fraud.",
		actions: []*orderAction{resolveOrder, retryOrder, cancelOrder}, count: func(b badges) int { return b.Attention },
		read: func(s *orders.Service, ctx context.Context, after store.Cursor, limit int) (store.Page[order.Order], error) {
			return s.List(ctx, orders.Filter{Attention: true}, after, limit)
		},
	},
	{
		Name: "dispatch", Title: "Awaiting dispatch", Empty: "Nothing to dispatch",
		Advice:  "With --dispatch reported, a fulfilled order waits here until all of its units have left.",
		actions: []*orderAction{dispatchUnits}, count: func(b badges) int { return b.Dispatch }, read: (*orders.Service).AwaitingDispatch,
	},
	{
		Name: "blocked", Title: "Blocked", Empty: "No order is blocked",
		Advice:  "An order appears here if it is refunded in full, disputed or flagged as fraud before its dispatch, or if a person blocks it.",
		actions: []*orderAction{cancelOrder}, count: func(b badges) int { return b.Blocked },
		read: func(s *orders.Service, ctx context.Context, after store.Cursor, limit int) (store.Page[order.Order], error) {
			return s.List(ctx, orders.Filter{Dispatch: aftersale.Blocked}, after, limit)
		},
	},
	{
		Name: "approvals", Title: "Waiting for approval", Empty: "No order waits for an answer",
		Advice:  "An order appears here while one of the shop's own steps is pending.",
		actions: []*orderAction{answerStep}, count: func(b badges) int { return b.Approvals }, read: (*orders.Service).AwaitingAnswer,
	},
}

type workPage struct {
	workList
	listing[order.Order]
	Count   int
	Actions []*orderAction
	// Here is the pageOfList.
	Here string
}

// Ticket is the value of an order's checkbox.
func (workPage) Ticket(o *order.Order) string { return ticketOf(o) }

func (c *console) workList(r *request, w workList) (v view, err error) {
	p := workPage{workList: w, Count: w.count(c.badges(r)), Here: pageOfList(w.Name, r.URL.RawQuery)}
	p.Actions = slices.DeleteFunc(slices.Clone(w.actions), func(a *orderAction) bool { return !r.may("POST /console/selection/" + a.Name) })
	p.listing, err = list(r, func(after store.Cursor, limit int) (store.Page[order.Order], error) {
		return w.read(c.Orders, r.Context(), after, limit)
	})
	return p.or(show("work", w.Name, w.Title, p).live()), err
}
