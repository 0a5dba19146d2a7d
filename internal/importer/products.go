package importer

import (
	"fmt"
	"io"
	"slices"

	"ordersaga/internal/domain/inventory"
)

var productFields = []field{{"sku", "StockCode", true}, {"available", "", true}, {"name", "", false}}

// The places of productFields, after the SKU.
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
	// Repeats counts the later rows that say the same.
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
	s, err := readSheet(file, productFields, options)
	if err != nil {
		return nil, err
	}
	numbers, err := s.numerals(options.Decimal, availableField, -1)
	if err != nil {
		return nil, err
	}
	totals, products := s.findTotals(numbers), s.groupBy(skuField)
	return &File[Product]{groups: products, build: func(first int32) (kept Product, _ *Refusal) {
		for r := range products.members(first) {
			product, cause := s.product(r, numbers)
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
func (s *sheet) findTotals(numbers numerals) (starts []int32) {
	var sum int64
	for r := range s.rows() {
		available, _ := numbers.whole(r.cells[availableField]) // A row whose number is bad adds nothing.
		if available == sum && r.cells[nameField] == "" && slices.Contains([]string{"total", "grandtotal", "sum"}, fold(r.cells[skuField])) {
			starts = append(starts, int32(r.start))
		}
		sum += available
	}
	return starts
}

func (s *sheet) product(r row, numbers numerals) (product Product, cause string) {
	available, err := numbers.whole(r.cells[availableField])
	product = Product{Line: s.line(r.start), SKU: r.cells[skuField], Name: r.cells[nameField], Available: available}
	switch {
	case r.overflows:
		return product, s.overflowCause()
	case err != nil:
		return product, "available " + err.Error()
	}
	return product, inventory.CheckProduct(product.SKU, product.Name, available).Error()
}
