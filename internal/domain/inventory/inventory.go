// Package inventory owns the stock of products.
package inventory

import (
	"fmt"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/validate"
)

// MaxUnits bounds a stock level far below where sums of them could overflow.
const MaxUnits int64 = 1_000_000_000_000

// MaxLabelBytes bounds a product's name and an adjustment's reason.
const MaxLabelBytes = 1000

// CheckProduct applies the rules to what an operator says of a product.
func CheckProduct(sku, name string, available int64) (faults validate.Faults) {
	faults.Add("sku", validate.Name(sku))
	faults.Add("name", validate.Text(name, MaxLabelBytes))
	if available < 0 || available > MaxUnits {
		faults.Add("available", fmt.Sprintf("must be from 0 to %d, not %d", MaxUnits, available))
	}
	return faults
}

// Product is the stock of one SKU. Available + Reserved = Supplied, always.
type Product struct {
	SKU       string
	Name      string
	Available int64
	// Reserved is the units that orders have taken and not given back, fulfilled orders included.
	Reserved int64
	// Supplied is the net of all that operators have put in and taken out.
	Supplied int64
}

// Adjust adds units to those available, or takes some away. It refuses to leave the range of a stock level.
func (p *Product) Adjust(delta int64) bool {
	if delta < -p.Available || delta > max(0, MaxUnits-p.Available) {
		return false
	}
	p.Available += delta
	p.Supplied += delta
	return true
}

// Shelf finds a product by SKU, or returns nil.
type Shelf func(sku string) *Product

// Reserve takes the units of every line, or of none.
func Reserve(shelf Shelf, lines []purchase.Line) call.Outcome {
	for _, line := range lines {
		if shelf(line.SKU) == nil {
			return call.Outcome{Status: call.Refused, Reason: message.UnknownProduct, Detail: fmt.Sprintf("no product has the SKU %q", line.SKU)}
		}
	}
	for i, line := range lines {
		product := shelf(line.SKU)
		if product.Available < line.Quantity {
			Release(shelf, lines[:i])
			return call.Outcome{
				Status: call.Refused, Reason: message.OutOfStock,
				Detail: fmt.Sprintf("%q has only %d available", line.SKU, product.Available),
			}
		}
		product.Available -= line.Quantity
		product.Reserved += line.Quantity
	}
	return call.Outcome{Status: call.Done}
}

// Release gives back what Reserve took.
func Release(shelf Shelf, lines []purchase.Line) call.Outcome {
	for _, line := range lines {
		product := shelf(line.SKU)
		product.Available += line.Quantity
		product.Reserved -= line.Quantity
	}
	return call.Outcome{Status: call.Done}
}
