package importer

import (
	"fmt"
	"io"
	"slices"

	"ordersaga/internal/domain/inventory"
)

var productFields = []field{{"sku", "StockCode", true}, {"available", "", true}, {"name", "", false}}

// Indexes into productFields, after the SKU.
const (
	availableField = iota + 1
	nameField
)

// Product is one product of a file, checked.
type Product struct {
	Line      int    `json:"-"`
	SKU       string `json:"sku"`
	Name      string `json:"name,omitempty"`
	Available int64  `json:"available"`
	// Repeats counts the later rows with the same SKU and values.
	Repeats int `json:"-"`
}

func productSubject(sku string) string { return fmt.Sprintf("product %.300q", sku) }

// ReadProducts returns all the good products and the bad, each in the order of their first rows.
func ReadProducts(file io.Reader, options Options) ([]Product, []Refusal, error) {
	return collect(OpenProducts(file, options))
}

// OpenProducts reads a file of products, and returns an error if anything in it is ambiguous.
// A SKU whose rows disagree is bad.
func OpenProducts(file io.Reader, options Options) (*File[Product], error) {
	f, err := readCSV(file, productFields, options)
	if err != nil {
		return nil, err
	}
	numbers, err := f.detectNumberFormat(options.Decimal, availableField, noPriceField)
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
			case kept.Available != product.Available || kept.Name != product.Name:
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
		available, _ := numbers.parseInteger(r.cells[availableField]) // A row whose number is bad adds nothing.
		if available == sum && hasTotalLabel(r) {
			starts = append(starts, int32(r.start))
		}
		sum += available
	}
	return starts
}

func hasTotalLabel(r row) bool {
	return r.cells[nameField] == "" && slices.Contains([]string{"total", "grandtotal", "sum"}, normalize(r.cells[skuField]))
}

func (f *csvFile) product(r row, numbers numberFormat) (product Product, cause string) {
	available, err := numbers.parseInteger(r.cells[availableField])
	product = Product{Line: f.line(r.start), SKU: r.cells[skuField], Name: r.cells[nameField], Available: available}
	switch {
	case r.overflows:
		return product, f.overflowCause()
	case err != nil:
		return product, "available " + err.Error()
	}
	return product, inventory.Setting{SKU: product.SKU, Name: product.Name, Available: &available}.Check().Error()
}
