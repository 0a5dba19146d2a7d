package console

import (
	"net/url"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
)

var blockOrder = &orderAction{
	Name: "block", Label: "Block dispatch", Title: "Block the dispatch of",
	fits: func(o *order.Order) bool { return o.HasUnitsToDispatch() && o.DispatchBlocked() == "" },
	build: func(_ *order.Order, form url.Values) (orders.Action, error) {
		return orders.Block(typed(form, "note")), nil
	},
	same: func(d order.Decision, _ url.Values) bool { return d.Type == message.DispatchBlocked },
}

var unblockOrder = &orderAction{
	Name: "unblock", Label: "Unblock", Title: "Unblock",
	fits: func(o *order.Order) bool { return o.DispatchBlocked() != "" && o.WhyNotUnblock() == nil }, situational: true,
	build: func(_ *order.Order, form url.Values) (orders.Action, error) {
		return orders.Unblock(typed(form, "note")), nil
	},
	same: func(d order.Decision, _ url.Values) bool { return d.Type == message.DispatchUnblocked },
}
