package inventory

import (
	"cmp"
	"fmt"

	"ordersaga/internal/domain/validate"
)

// Setting is what an operator says of a product. What it leaves out stays as it is.
type Setting struct {
	SKU, Name string
	// At most one of these is set. OnHand is a count of the warehouse, and includes the units committed to orders.
	Available, OnHand *int64
	Tracked           *bool
	Reason            string
	// Imported says that the setting comes from a file.
	Imported bool
}

func (s Setting) counts() bool { return s.Available != nil || s.OnHand != nil }

func (s Setting) untracks() bool { return s.Tracked != nil && !*s.Tracked }

// Check applies the rules that do not depend on the stored product.
func (s Setting) Check() (faults validate.Faults) {
	faults.Add("sku", validate.Name(s.SKU))
	faults.Add("name", validate.Text(s.Name, MaxLabelBytes))
	faults.Add("reason", validate.Text(s.Reason, MaxLabelBytes))
	faults.Add("available", levelProblem(s.Available))
	faults.Add("onHand", levelProblem(s.OnHand))
	switch {
	case s.Available != nil && s.OnHand != nil:
		faults.Add("onHand", "cannot be given together with available; give one of them")
	case s.counts(), s.untracks():
	case s.Tracked != nil:
		faults.Add("available", "or onHand is required to track a product")
	default:
		faults.Add("available", "or onHand is required")
	}
	return faults
}

// levelProblem says why a number cannot be a stock level, or returns "". It accepts nil.
func levelProblem(units *int64) string {
	if units != nil && (*units < 0 || *units > MaxUnits) {
		return fmt.Sprintf("must be from 0 to %d, not %d", MaxUnits, *units)
	}
	return ""
}

// Set applies a checked setting, and returns the product, which may be new.
func (s *Shelf) Set(setting Setting, actor string) *Product {
	p := cmp.Or(s.Find(setting.SKU), &Product{SKU: setting.SKU})
	p.Name = cmp.Or(setting.Name, p.Name)
	cause := Cause{Kind: Count, Actor: actor, Reason: setting.Reason}
	if setting.Imported {
		cause.Kind = Import
	}
	s.record(p, cause, 0, func() { p.set(setting) })
	return p
}

func (p *Product) set(setting Setting) {
	onHand := max(0, p.OnHand())
	if setting.Tracked != nil {
		p.Untracked = !*setting.Tracked
	}
	switch {
	case setting.OnHand != nil:
		onHand = *setting.OnHand
	case setting.Available == nil:
	case *setting.Available == 0 && p.Short > 0 && !p.Untracked:
		return // Saying that none is available does not say that the missing units were found.
	default:
		onHand = *setting.Available + p.Promised()
	}
	p.add(onHand - p.OnHand())
}

// Adjust adds units, or takes some of those available away. It refuses to leave the range of a stock level.
func (s *Shelf) Adjust(p *Product, delta int64, actor, reason string) bool {
	if delta < -p.Available || delta > max(0, MaxUnits-p.Available) {
		return false
	}
	s.record(p, Cause{Kind: Adjustment, Actor: actor, Reason: reason}, 0, func() { p.add(delta) })
	return true
}
