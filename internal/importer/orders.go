package importer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// Order is one order of a file, checked.
type Order struct {
	// Line is that of its first row.
	Line  int
	Draft purchase.Draft
	// sourced says that the reference begins with the name of a source.
	sourced bool
	// exported says that the order comes from a shop's export, of which the first release read only the bare lines.
	exported bool
	// otherID is an id that an earlier import of the same file may have used.
	otherID string
}

// Key depends on the order's source and id alone, so no later import can place the order again.
func (o Order) Key() string {
	key := "import:" + o.Draft.Reference
	if o.sourced {
		key = "import/" + o.Draft.Reference // Another prefix, or the id "eu:7" would collide with the id 7 of the source eu.
	}
	if len(key) > validate.MaxTextBytes {
		return fmt.Sprintf("import#%x", sha256.Sum256([]byte(key)))
	}
	return key
}

func orderSubject(id string) string { return fmt.Sprintf("order %.300q", id) }

// ReadOrders returns all the good orders and the notices, each in the order of their first rows.
func ReadOrders(file io.Reader, options Options) ([]Order, []Notice, error) {
	return collect(OpenOrders(file, options))
}

var sourceName = regexp.MustCompile(`^[a-z0-9._-]{0,64}$`)

// OpenOrders reads a file of orders, and returns an error if anything in it is ambiguous.
func OpenOrders(file io.Reader, options Options) (*File[Order], error) {
	if !sourceName.MatchString(options.Source) {
		return nil, errors.New("--source must be at most 64 lower-case letters, digits, dots, dashes and underscores")
	}
	f, err := readCSV(file, options, orderLayouts)
	if err != nil {
		return nil, err
	}
	numbers, err := f.detectNumberFormat(options.Decimal)
	if err != nil {
		return nil, err
	}
	orders := f.groupBy(orderField)
	if err := checkEveryLineHasAnOrder(orders); err != nil {
		return nil, err
	}
	displaced := findDisplacedRows(orders)
	idIsChosen := slices.ContainsFunc(slices.Collect(maps.Keys(options.Columns)), func(name string) bool {
		return equalNormalized(name, string(orderField))
	})
	return &File[Order]{Warnings: append(f.header.unread(), f.warnOfPaid()...), groups: orders, build: func(first int32) (*Order, *Notice) {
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
		o := Order{Line: f.line(b.rows[0].start), Draft: b.build(options), sourced: options.Source != "", exported: f.header.exported}
		if !idIsChosen && !o.sourced {
			o.otherID = b.rows[0].get(otherIDField)
		}
		if b.notice != nil {
			return nil, b.notice
		}
		return &o, nil
	}}, nil
}

// checkEveryLineHasAnOrder stops a file in which an order's line has no id. Rows need not be adjacent, so the line could
// be missing from any order. A row that names no product, such as a note or a total, is only refused.
func checkEveryLineHasAnOrder(orders *groups) error {
	for _, e := range orders.entries {
		if len(orders.key(e)) > 0 {
			break // Empty keys sort first.
		}
		r := orders.rowAt(int(e.start))
		if product := cmp.Or(r.get(skuField), r.get(lineNameField)); product != "" && !isTotalLabel(product) {
			return fmt.Errorf("line %d: %.60q is empty, so some order would be placed without its %.60q; "+
				"give every row its order's id, or choose another column with --column order_id=HEADER",
				orders.line(r.start), orders.header.cells[orders.header.matches[orderField][0]], product)
		}
	}
	return nil
}

// An order's statuses, normalized.
var (
	withdrawnStatuses = []string{"cancelled", "canceled", "voided", "refunded"}
	paidStatuses      = []string{"paid", "partiallypaid", "partiallyrefunded"}
)

// withdrawal returns the word for an order that the shop has taken back, or "".
func withdrawal(r row) string {
	if status := normalize(r.get(statusField)); slices.Contains(withdrawnStatuses, status) {
		return status
	}
	if r.get(cancelledField) != "" {
		return "cancelled"
	}
	return ""
}

func (f *csvFile) warnOfPaid() []Notice {
	if !f.header.has(statusField) {
		return nil
	}
	for r := range f.rows() {
		if slices.Contains(paidStatuses, normalize(r.get(statusField))) && withdrawal(r) == "" {
			const cause = "this is the first order that the file calls paid; a real payment provider would charge such orders again"
			return []Notice{{Kind: Warning, Line: f.line(r.start), Cause: cause}}
		}
	}
	return nil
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
		if !r.overflows || strings.TrimSpace(cells[0]) == r.get(orderField) {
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
