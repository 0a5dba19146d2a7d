package order

import (
	"ordersaga/internal/domain/account"
)

// AfterSale is a request that the order has admitted after checkout, with how far it has got.
type AfterSale struct {
	// Part tells it from the order's others. See call.ID.
	Part  string         `json:"part"`
	Entry *account.Entry `json:"entry"`
}
