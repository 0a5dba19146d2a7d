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

// ReadProducts returns the good products and the bad. A SKU whose rows disagree is bad.
func ReadProducts(file io.Reader, options Options) ([]Product, []Refusal, error) {
	s, err := readSheet(file, productFields, options)
	if err != nil {
		return nil, nil, err
	}
	numbers, err := s.numerals(options.Decimal, availableField, -1)
	if err != nil {
		return nil, nil, err
	}
	var products []Product
	var refusals []Refusal
	places, refused := map[string]int{}, map[string]bool{}
	var sum int64
	for _, r := range s.rows {
		product, cause := s.product(r, numbers)
		if cause == "" && product.Name == "" && product.Available == sum && slices.Contains([]string{"total", "grandtotal", "sum"}, fold(product.SKU)) {
			cause = "it looks like the sum of the rows above; remove it, or give it a name"
		}
		sum += product.Available
		place, seen := places[product.SKU]
		if seen && cause == "" && (products[place].Available != product.Available || products[place].Name != product.Name) {
			cause = fmt.Sprintf("line %d has the same SKU with other values", products[place].Line)
		}
		switch {
		case refused[product.SKU]:
		case cause != "":
			refusals, refused[product.SKU] = append(refusals, Refusal{Line: r.line, Subject: productSubject(product.SKU), Cause: cause}), product.SKU != ""
		case seen:
			products[place].Repeats++
		default:
			places[product.SKU], products = len(products), append(products, product)
		}
	}
	return slices.DeleteFunc(products, func(p Product) bool { return refused[p.SKU] }), refusals, nil
}

func (s *sheet) product(r row, numbers numerals) (product Product, cause string) {
	available, err := numbers.whole(r.cells[availableField])
	product = Product{Line: r.line, SKU: r.cells[skuField], Name: r.cells[nameField], Available: available}
	switch {
	case r.overflow != nil:
		return product, s.overflowCause()
	case err != nil:
		return product, "available " + err.Error()
	}
	return product, inventory.CheckProduct(product.SKU, product.Name, available).Error()
}
