package stripe

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
)

// This file has the details of an order that Stripe puts on receipts, and uses against fraud and disputes.
// A payment needs none of them.

func addDetails(params *stripe.PaymentIntentCreateParams, request call.Request) {
	params.Description = new("Order " + cmp.Or(request.Purchase.Reference, request.OrderID))
	params.ReceiptEmail = unlessEmpty(request.Purchase.Email)
	params.Shipping = shippingOf(request.Purchase.ShippingAddress)
}

// dropDetail removes the detail that Stripe has rejected, such as a malformed e-mail address, and returns its name.
// It returns "" if the parameter at fault, such as "shipping[phone]", belongs to no detail that is set.
func dropDetail(params *stripe.PaymentIntentCreateParams, parameter string) string {
	name, _, _ := strings.Cut(parameter, "[")
	switch {
	case name == "description" && params.Description != nil:
		params.Description = nil
	case name == "receipt_email" && params.ReceiptEmail != nil:
		params.ReceiptEmail = nil
	case name == "shipping" && params.Shipping != nil:
		params.Shipping = nil
	default:
		return ""
	}
	return name
}

// addressFields has the usual names of an address's fields. An order's address may have any shape.
type addressFields struct {
	Name, FirstName, LastName, Phone         string
	Line1, Address1, Street, Line2, Address2 string
	City, State, Province, Country           string
	PostalCode, PostCode, Zip                string

	SnakeFirstName  string `json:"first_name"`
	SnakeLastName   string `json:"last_name"`
	SnakePostalCode string `json:"postal_code"`
}

// shippingOf returns nil unless the address has a name and a street.
func shippingOf(address json.RawMessage) *stripe.ShippingDetailsParams {
	var a addressFields
	_ = json.Unmarshal(address, &a) // Whatever is no text under one of these names stays empty.
	name := cmp.Or(a.Name, strings.TrimSpace(cmp.Or(a.FirstName, a.SnakeFirstName)+" "+cmp.Or(a.LastName, a.SnakeLastName)))
	street := cmp.Or(a.Line1, a.Address1, a.Street)
	if name == "" || street == "" {
		return nil
	}
	if len(a.Country) != len("GB") { // Stripe takes a country's code, and not its name.
		a.Country = ""
	}
	return &stripe.ShippingDetailsParams{Name: &name, Phone: unlessEmpty(a.Phone), Address: &stripe.AddressParams{
		Line1: &street, Line2: unlessEmpty(cmp.Or(a.Line2, a.Address2)), City: unlessEmpty(a.City),
		State: unlessEmpty(cmp.Or(a.State, a.Province)), Country: unlessEmpty(a.Country),
		PostalCode: unlessEmpty(cmp.Or(a.PostalCode, a.SnakePostalCode, a.PostCode, a.Zip)),
	}}
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
