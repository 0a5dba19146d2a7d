package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/wire/iso4217"
)

// orderBuilder makes one order of its rows, and keeps the first cause to leave it out.
type orderBuilder struct {
	*orderFile
	rows   []row
	notice *Notice
}

func (b *orderBuilder) leaveOut(kind Kind, r row, cause string) {
	if b.notice == nil {
		b.notice = &Notice{Kind: kind, Line: b.line(r.start), Subject: "row", Cause: cause}
		if id := b.rows[0].get(orderField); id != "" {
			b.notice.Subject = orderSubject(id)
		}
	}
}

func (b *orderBuilder) refuse(r row, format string, args ...any) {
	b.leaveOut(Refused, r, fmt.Sprintf(format, args...))
}

// build returns the order that the rows describe.
func (b *orderBuilder) build() purchase.Draft {
	for _, r := range b.rows {
		if cause := b.damage(r); cause != "" {
			b.leaveOut(Refused, r, cause)
		}
	}
	if b.options.History {
		b.skipUnlessPast()
	} else {
		b.skipUnlessOpen()
	}
	reference := b.rows[0].get(orderField)
	if problem := validate.OrderID(reference); problem != "" {
		b.refuse(b.rows[0], "order_id %s", problem)
	}
	if b.options.Source != "" {
		reference = b.options.Source + ":" + reference
	}
	b.common(otherIDField) // Two orders with one name, as from two shops, are not merged.
	draft := purchase.Draft{
		Reference: reference, Channel: purchase.ChannelImport,
		CustomerID: cmp.Or(b.common(customerField), "guest-"+reference), Email: b.common(emailField),
		Currency:      cmp.Or(b.common(currencyField), strings.ToUpper(b.options.Currency)),
		PaymentMethod: b.common(methodField), PaymentCustomer: b.common(payerField),
		TaxCountry: b.common(taxCountryField), BuyerTaxID: b.common(buyerTaxField),
	}
	if b.header.exported {
		draft.ShippingAddress, draft.BillingAddress = b.address("shipping_"), b.address("billing_")
	}
	currency, known := iso4217.Find(draft.Currency)
	if !known {
		b.refuse(b.rows[0], "currency is not an ISO 4217 currency code")
	}
	p := &pricer{orderBuilder: b, currency: currency}
	priced, faults := p.price(draft)
	if len(faults) > 0 {
		b.refuseFor(faults[0])
	}
	if b.notice != nil {
		return draft
	}
	draft = p.withShippingShares(priced)
	if b.options.History {
		bought, _ := draft.Check(iso4217.Find) // The check below names any fault.
		draft.History, draft.PaymentMethod = p.history(bought.Total), ""
	}
	switch bought, faults := draft.Check(iso4217.Find); {
	case len(faults) > 0:
		b.refuseFor(faults[0])
	case len(bought.CheckTaxes()) > 0:
		if fault := bought.CheckTaxes()[0]; fault.Field != "charges" {
			b.refuseFor(fault)
		}
		b.refuse(b.rows[0], "the discount leaves a line or shipping costing less than its tax, or with a tax that does not fit its rate; "+
			"give the tax that is due after the discount")
	case b.options.NeedsPaymentMethod && draft.PaymentMethod == "" && bought.Total.Units > 0:
		b.leaveOut(Refused, b.rows[0], noPaymentMethod)
	}
	return draft
}

const noPaymentMethod = "payment_method is empty, and the server's payment provider would decline the order without one"

// commonRow returns the first row that has a value in a field of the whole order, and refuses the order if another differs.
// If all leave it empty, it returns the first.
func (b *orderBuilder) commonRow(f field) row {
	first := b.rows[0]
	if !b.header.has(f) {
		return first
	}
	for _, r := range b.rows[1:] {
		switch cell, value := r.get(f), first.get(f); {
		case cell == "" || cell == value || (f == currencyField && strings.EqualFold(cell, value)):
		case value == "":
			first = r
		default:
			b.refuse(r, "%s is %.300q here, but %.300q on an earlier row", f, cell, value)
		}
	}
	return first
}

func (b *orderBuilder) common(f field) string {
	value := b.commonRow(f).get(f)
	if f == currencyField {
		return strings.ToUpper(value)
	}
	return value
}

func (b *orderBuilder) address(prefix string) json.RawMessage {
	parts := map[string]string{}
	for _, part := range addressParts {
		if value := b.common(field(prefix + part)); value != "" {
			parts[part] = value
		}
	}
	if len(parts) == 0 {
		return nil
	}
	address, _ := json.Marshal(parts) // Strings always marshal.
	return address
}

var columnNames = strings.NewReplacer(
	"charges[0].taxRate", "shipping_tax_rate",
	"unitPrice", "unit_price", "customerId", "customer_id", "expectedTotal", "total", "items", "the order", "charges", "the order",
	"paymentMethod", "payment_method", "paymentCustomer", "payment_customer", "history.", "",
	"taxRate", "line_tax_rate", "taxCountry", "tax_country", "buyerTaxId", "buyer_tax_id",
)

// refuseFor reports a validation fault with the file's line number and column name in place of the JSON path.
func (b *orderBuilder) refuseFor(fault validate.Fault) {
	index, name := 0, fault.Field
	_, _ = fmt.Sscanf(fault.Field, "items[%d].%s", &index, &name) // Any other fault is reported at the order's first row.
	b.refuse(b.rows[index], "%s %s", columnNames.Replace(name), fault.Problem)
}
