package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"ordersaga/internal/domain/inventory"
)

// The two layouts of a file of products differ in what their number means.
var (
	availableFields = []field{{"sku", "StockCode", true}, {"available", "", true}, {"name", "", false}}
	onHandFields    = []field{{"sku", "StockCode", true}, {onHandColumn, "", true}, {"name", "", false}}
)

const onHandColumn = "on_hand"

// Indexes into either layout, after the SKU.
const (
	unitsField = iota + 1
	nameField
)

// productLayouts prefers available, as the first release did in a file with both columns, unless --column names on_hand.
func productLayouts(chosen map[string]string) [][]field {
	for name := range chosen {
		if normalize(name) == normalize(onHandColumn) {
			return [][]field{onHandFields}
		}
	}
	return [][]field{availableFields, onHandFields}
}

// Product is one product of a file, checked.
type Product struct {
	Line int    `json:"-"`
	SKU  string `json:"sku"`
	Name string `json:"name,omitempty"`
	// One of these is set.
	Available *int64 `json:"available,omitempty"`
	OnHand    *int64 `json:"onHand,omitempty"`
	// Repeats counts the later rows with the same SKU and values.
	Repeats int `json:"-"`
}

func (p Product) units() int64 { return *cmp.Or(p.Available, p.OnHand) }

func productSubject(sku string) string { return fmt.Sprintf("product %.300q", sku) }

// ReadProducts returns all the good products and the bad, each in the order of their first rows.
func ReadProducts(file io.Reader, options Options) ([]Product, []Refusal, error) {
	return collect(OpenProducts(file, options))
}

// OpenProducts reads a file of products, and returns an error if anything in it is ambiguous.
// A SKU whose rows disagree is bad.
func OpenProducts(file io.Reader, options Options) (*File[Product], error) {
	f, err := readCSV(file, options, productLayouts(options.Columns)...)
	if err != nil {
		return nil, err
	}
	numbers, err := f.detectNumberFormat(options.Decimal, unitsField, noPriceField)
	if err != nil {
		return nil, err
	}
	totals, products := f.findTotals(numbers), f.groupBy(skuField)
	return &File[Product]{groups: products, build: func(first int32) (kept Product, _ *Refusal) {
		for r := range products.members(first) {
			product, cause := f.product(r, numbers)
			_, isTotal := slices.BinarySearch(totals, int32(r.start))
			switch {
			case cause != "":
			case isTotal:
				cause = "it looks like the sum of the rows above; remove it, or give it a name"
			case kept.Line == 0:
				kept = product
			case kept.units() != product.units() || kept.Name != product.Name:
				cause = fmt.Sprintf("line %d has the same SKU with other values", kept.Line)
			default:
				kept.Repeats++
			}
			if cause != "" {
				return kept, new(product.refusal(cause))
			}
		}
		return kept, nil
	}}, nil
}

// findTotals returns the starts of the rows that look like a spreadsheet's sum of the rows above them.
func (f *csvFile) findTotals(numbers numberFormat) (starts []int32) {
	var sum int64
	for r := range f.rows() {
		units, _ := numbers.parseInteger(r.cells[unitsField]) // A row whose number is bad adds nothing.
		if units == sum && hasTotalLabel(r) {
			starts = append(starts, int32(r.start))
		}
		sum += units
	}
	return starts
}

func hasTotalLabel(r row) bool {
	return r.cells[nameField] == "" && slices.Contains([]string{"total", "grandtotal", "sum"}, normalize(r.cells[skuField]))
}

func (f *csvFile) product(r row, numbers numberFormat) (product Product, cause string) {
	column := f.fields[unitsField].name
	units, err := numbers.parseInteger(r.cells[unitsField])
	product = Product{Line: f.line(r.start), SKU: r.cells[skuField], Name: r.cells[nameField], Available: &units}
	if column == onHandColumn {
		product.Available, product.OnHand = nil, &units
	}
	switch {
	case r.overflows:
		return product, f.overflowCause()
	case err != nil:
		return product, column + " " + err.Error()
	}
	setting := inventory.Setting{SKU: product.SKU, Name: product.Name, Available: product.Available, OnHand: product.OnHand}
	return product, setting.Check().Error()
}
