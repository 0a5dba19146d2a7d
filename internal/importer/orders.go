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

// Indexes into orderFields, after the SKU.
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
	f, err := readCSV(file, options, orderFields)
	if err != nil {
		return nil, err
	}
	numbers, err := f.detectNumberFormat(options.Decimal, quantityField, priceField)
	if err != nil {
		return nil, err
	}
	orders := f.groupBy(orderField)
	displaced := findDisplacedRows(orders)
	return &File[Order]{groups: orders, build: func(first int32) (Order, *Refusal) {
		b := orderBuilder{csvFile: f, numbers: numbers}
		for r := range orders.members(first) {
			b.rows = append(b.rows, r)
			if len(b.rows) > purchase.MaxLines {
				break // The order will be refused as too long, so its other rows need not be held.
			}
		}
		if displaced != nil && displaced[first] != 0 {
			b.rows = append(b.rows, f.rowAt(int(displaced[first])))
		}
		draft := b.build(options.Currency)
		return Order{Line: f.line(b.rows[0].start), Draft: draft}, b.refusal
	}}, nil
}

// findDisplacedRows handles rows with more cells than the header, whose order id may have shifted into another column.
// Such a row is attached to every order whose id is in any of its cells, so that those orders are refused
// instead of being placed with a line missing.
//
// The result is indexed like groups.entries: at an order's first index it has the offset of its first such row, or 0.
// It is nil if no row overflows.
func findDisplacedRows(orders *groups) (starts []int32) {
	if !orders.anyOverflows {
		return nil
	}
	starts = make([]int32, orders.rowCount)
	for r, cells := range orders.rows() {
		if !r.overflows || strings.TrimSpace(cells[0]) == r.cells[orderField] {
			continue // An id in the first column cannot have been shifted.
		}
		for _, cell := range cells {
			if first, found := orders.find(strings.TrimSpace(cell)); found && starts[first] == 0 {
				starts[first] = int32(r.start)
			}
		}
	}
	return starts
}

// orderBuilder makes one order of its rows, and keeps the first cause to refuse it.
type orderBuilder struct {
	*csvFile
	numbers numberFormat
	rows    []row
	refusal *Refusal
}

func (b *orderBuilder) refuse(r row, format string, args ...any) {
	if b.refusal == nil {
		b.refusal = &Refusal{Line: b.line(r.start), Subject: "row", Cause: fmt.Sprintf(format, args...)}
		if id := b.rows[0].cells[orderField]; id != "" {
			b.refusal.Subject = orderSubject(id)
		}
	}
}

func (b *orderBuilder) build(defaultCurrency string) purchase.Draft {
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
		Reference: id, Channel: purchase.ChannelImport, CustomerID: cmp.Or(b.commonValue(customerField), "guest-"+id),
		Currency: strings.ToUpper(cmp.Or(b.commonValue(currencyField), defaultCurrency)),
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

// commonValue returns the value that the order's rows share in a field, and refuses the order if they differ. A row may leave it empty.
func (b *orderBuilder) commonValue(at int) (value string) {
	for _, r := range b.rows {
		cell := r.cells[at]
		if at == currencyField {
			cell = strings.ToUpper(cell)
		}
		value = cmp.Or(value, cell)
		if cell != "" && cell != value {
			b.refuse(r, "%s is %q here, but %q on an earlier row", b.fields[at].name, cell, value)
		}
	}
	return value
}

func (b *orderBuilder) item(r row, currency string) purchase.Line {
	quantity, err := b.numbers.parseInteger(r.cells[quantityField])
	if err != nil {
		b.refuse(r, "quantity %v", err)
	}
	number, symbol := splitCurrency(r.cells[priceField])
	price, err := b.numbers.parse(number)
	if err != nil {
		b.refuse(r, "unit_price %v", err)
	}
	if symbol != "" && !iso4217.Marks(symbol, currency) {
		b.refuse(r, "unit_price %q does not look like %s; give the right --currency, or only the number", r.cells[priceField], currency)
	}
	return purchase.Line{SKU: r.cells[skuField], Quantity: quantity, UnitPrice: price}
}

var columnNames = strings.NewReplacer("unitPrice", "unit_price", "customerId", "customer_id", "items", "the order")

// refuseFor reports a validation fault with the file's line number and column name in place of the JSON path.
func (b *orderBuilder) refuseFor(fault validate.Fault) {
	index, name := 0, fault.Field
	_, _ = fmt.Sscanf(fault.Field, "items[%d].%s", &index, &name) // Any other fault is reported at the order's first row.
	b.refuse(b.rows[index], "%s %s", columnNames.Replace(name), fault.Problem)
}
