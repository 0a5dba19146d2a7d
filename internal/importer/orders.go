package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/iso4217"
)

var orderFields = []field{
	{"sku", "StockCode", true}, {"order_id", "InvoiceNo", true}, {"quantity", "", true}, {"unit_price", "", true},
	{"customer_id", "", false}, {"currency", "", false},
}

// The places of orderFields, after the SKU.
const (
	orderField = iota + 1
	quantityField
	priceField
	customerField
	currencyField
)

// Order is one order of a file, checked.
type Order struct {
	// Line is that of its first row.
	Line  int
	Draft purchase.Draft
}

// Key depends on the order's id alone, so no later import can place the order again.
func (o Order) Key() string {
	key := "import:" + o.Draft.Reference
	if len(key) > validate.MaxTextBytes {
		return fmt.Sprintf("import#%x", sha256.Sum256([]byte(key)))
	}
	return key
}

func orderSubject(id string) string { return fmt.Sprintf("order %.300q", id) }

// ReadOrders returns all the good orders and the bad, each in the order of their first rows.
func ReadOrders(file io.Reader, options Options) ([]Order, []Refusal, error) {
	return collect(OpenOrders(file, options))
}

// OpenOrders reads a file of orders, and returns an error if anything in it is ambiguous.
func OpenOrders(file io.Reader, options Options) (*File[Order], error) {
	s, err := readSheet(file, orderFields, options)
	if err != nil {
		return nil, err
	}
	numbers, err := s.numerals(options.Decimal, quantityField, priceField)
	if err != nil {
		return nil, err
	}
	orders := s.groupBy(orderField)
	strays := findStrays(orders)
	return &File[Order]{groups: orders, build: func(first int32) (Order, *Refusal) {
		b := builder{sheet: s, numbers: numbers}
		for r := range orders.members(first) {
			if b.rows = append(b.rows, r); len(b.rows) > purchase.MaxLines {
				break // These are enough to have it refused.
			}
		}
		if strays != nil && strays[first] != 0 {
			b.rows = append(b.rows, s.rowAt(int(strays[first])))
		}
		draft := b.build(options.Currency)
		return Order{Line: s.line(b.rows[0].start), Draft: draft}, b.refusal
	}}, nil
}

// findStrays looks for rows whose id may be displaced. Such a row joins every order that it may belong to,
// so that none of them goes in without it. At each order's first index, the result has the start of the first
// such row, or 0. It is nil if no row overflows.
func findStrays(orders *groups) (starts []int32) {
	if !orders.anyOverflows {
		return nil
	}
	starts = make([]int32, orders.rowCount)
	for r, cells := range orders.rows() {
		if !r.overflows || strings.TrimSpace(cells[0]) == r.cells[orderField] {
			continue // Nothing displaces the first cell.
		}
		for _, cell := range cells {
			if first, found := orders.find(strings.TrimSpace(cell)); found && starts[first] == 0 {
				starts[first] = int32(r.start)
			}
		}
	}
	return starts
}

// builder makes one order of its rows, and keeps the first cause to refuse it.
type builder struct {
	*sheet
	numbers numerals
	rows    []row
	refusal *Refusal
}

func (b *builder) refuse(r row, format string, args ...any) {
	if b.refusal == nil {
		b.refusal = &Refusal{Line: b.line(r.start), Subject: "row", Cause: fmt.Sprintf(format, args...)}
		if id := b.rows[0].cells[orderField]; id != "" {
			b.refusal.Subject = orderSubject(id)
		}
	}
}

func (b *builder) build(defaultCurrency string) purchase.Draft {
	for _, r := range b.rows {
		if r.overflows {
			b.refuse(r, "%s", b.overflowCause())
		}
	}
	id := b.rows[0].cells[orderField]
	if problem := validate.OrderID(id); problem != "" {
		b.refuse(b.rows[0], "order_id %s", problem)
	}
	draft := purchase.Draft{
		Reference: id, Channel: purchase.ChannelImport, CustomerID: cmp.Or(b.agreed(customerField), "guest-"+id),
		Currency: strings.ToUpper(cmp.Or(b.agreed(currencyField), defaultCurrency)),
	}
	for _, r := range b.rows {
		draft.Items = append(draft.Items, b.item(r, draft.Currency))
	}
	checked, faults := draft.Check(iso4217.Find)
	if len(faults) > 0 {
		b.refuseFor(faults[0])
	}
	return checked.Draft
}

// agreed returns the value that the order's rows have in a field. Some may leave it empty.
func (b *builder) agreed(at int) (value string) {
	for _, r := range b.rows {
		cell := r.cells[at]
		if at == currencyField {
			cell = strings.ToUpper(cell)
		}
		if value = cmp.Or(value, cell); cell != "" && cell != value {
			b.refuse(r, "%s is %q here, but %q on an earlier row", b.fields[at].name, cell, value)
		}
	}
	return value
}

func (b *builder) item(r row, currency string) purchase.Line {
	quantity, err := b.numbers.whole(r.cells[quantityField])
	if err != nil {
		b.refuse(r, "quantity %v", err)
	}
	number, sign := splitSign(r.cells[priceField])
	price, err := b.numbers.read(number)
	if err != nil {
		b.refuse(r, "unit_price %v", err)
	}
	if sign != "" && !iso4217.Marks(sign, currency) {
		b.refuse(r, "unit_price %q does not look like %s; give the right --currency, or only the number", r.cells[priceField], currency)
	}
	return purchase.Line{SKU: r.cells[skuField], Quantity: quantity, UnitPrice: price}
}

var columnNames = strings.NewReplacer("unitPrice", "unit_price", "customerId", "customer_id", "items", "the order")

// refuseFor puts a fault of the order in the file's terms.
func (b *builder) refuseFor(fault validate.Fault) {
	index, name := 0, fault.Field
	_, _ = fmt.Sscanf(fault.Field, "items[%d].%s", &index, &name) // A fault of the whole order stands at its first row.
	b.refuse(b.rows[index], "%s %s", columnNames.Replace(name), fault.Problem)
}
