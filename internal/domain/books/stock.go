package books

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ordersaga/internal/domain/inventory"
	"ordersaga/internal/domain/participant"
)

// Stocktake checks that no unit has appeared or vanished. Give it every reservation, then every
// product, all from one snapshot.
type Stocktake struct {
	held       map[string]*int64
	violations []Violation
}

// Reservation counts the units that an order holds.
func (s *Stocktake) Reservation(record *participant.Record) {
	if !record.State.Holds() || record.Purchase == nil {
		return
	}
	if s.held == nil {
		s.held = map[string]*int64{}
	}
	for _, line := range record.Purchase.Items {
		if s.held[line.SKU] == nil {
			s.held[strings.Clone(line.SKU)] = new(int64) // The SKU may share its memory with the whole order.
		}
		*s.held[line.SKU] += line.Quantity
	}
}

// Product checks one SKU.
func (s *Stocktake) Product(p *inventory.Product) {
	var held int64
	if units := s.held[p.SKU]; units != nil {
		held = *units
	}
	delete(s.held, p.SKU)
	if p.Reserved != held || p.Available+held != p.Supplied || p.Available < 0 {
		s.violations = append(s.violations, Violation{SKU: p.SKU, Rule: "stock-not-conserved", Detail: fmt.Sprintf(
			"%d units were supplied and orders hold %d, but %d are available and %d reserved", p.Supplied, held, p.Available, p.Reserved)})
	}
}

// Violations ends the stocktake.
func (s *Stocktake) Violations() []Violation {
	violations := s.violations
	for _, sku := range slices.Sorted(maps.Keys(s.held)) {
		violations = append(violations, Violation{SKU: sku, Rule: "missing-product", Detail: fmt.Sprintf(
			"orders hold %d units of a product that does not exist", *s.held[sku])})
	}
	return violations
}
