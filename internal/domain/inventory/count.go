package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"ordersaga/internal/domain/validate"
)

// Setting is an operator's update of a product, such as a stock count. A field that is unset leaves the product's value as it is.
type Setting struct {
	SKU, Name string
	// At most one of Available and OnHand is set. OnHand counts all units in the warehouse, including those committed to orders.
	Available, OnHand *int64
	Tracked           *bool
	Reason            string
	// Imported says that the setting comes from a file.
	Imported bool
	// CountedAt is when the units in Available or OnHand were counted. It is zero if the number is current.
	CountedAt time.Time
	// ExcludesBooked says that OnHand leaves out the units of booked parcels, even those that are still in the warehouse.
	ExcludesBooked bool
}

// TakenAt returns when the units were counted. It returns now if CountedAt is unset or in the future.
func (s Setting) TakenAt(now time.Time) time.Time {
	if s.CountedAt.IsZero() || s.CountedAt.After(now) {
		return now
	}
	return s.CountedAt
}

func (s Setting) counts() bool { return s.Available != nil || s.OnHand != nil }

func (s Setting) untracks() bool { return s.Tracked != nil && !*s.Tracked }

// Check applies the rules that do not depend on the stored product.
func (s Setting) Check() (faults validate.Faults) {
	faults.Add("sku", validate.Name(s.SKU))
	faults.Add("name", validate.Prose(s.Name, MaxLabelLength))
	faults.Add("reason", validate.Prose(s.Reason, MaxLabelLength))
	faults.Add("available", levelProblem(s.Available))
	faults.Add("onHand", levelProblem(s.OnHand))
	switch {
	case s.CountedAt.IsZero():
	case !s.counts():
		faults.Add("countedAt", "needs onHand or available")
	case s.CountedAt.Year() < earliestYear:
		faults.Add("countedAt", fmt.Sprintf("must not be before the year %d", earliestYear))
	}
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

const (
	// BookedParcelsStay is how long a parcel is assumed to stay in the warehouse after its booking has taken its units out of stock.
	BookedParcelsStay = 24 * time.Hour
	// clockTolerance is how far in the future a count's CountedAt may be, to allow for a sender whose clock is ahead.
	clockTolerance = time.Minute
	// earliestYear is the earliest year allowed in CountedAt. It catches placeholders for "no time", such as 1970-01-01.
	earliestYear = 2000
)

// Past has a product's earlier totals, which Set needs in order to apply a count. The zero value is right for a new product.
type Past struct {
	// AtCount is the product's totals when the count was taken, and BeforeBookings its totals BookedParcelsStay earlier.
	AtCount, BeforeBookings Totals
}

// NeedsPast reports whether the caller must look up the product's Past before it passes this setting to Shelf.Set.
func (s Setting) NeedsPast() bool { return !s.CountedAt.IsZero() || s.mayIncludeBooked() }

func (s Setting) mayIncludeBooked() bool { return s.OnHand != nil && !s.ExcludesBooked }

// Why a count is refused.
var (
	ErrAmbiguousCount = errors.New("the count may include booked parcels")
	ErrOutdatedCount  = errors.New("a later count has been saved")
)

// AmbiguousCountError refuses a count that would raise the stock while booked parcels may be on the shelf.
// If those parcels were counted, their units would be sold a second time.
type AmbiguousCountError struct {
	// Booked is the units booked within BookedParcelsStay before the count, and Rise is what the count would add to the stock.
	Booked, Rise int64
}

func (e AmbiguousCountError) Error() string {
	return fmt.Sprintf("%v: it would raise the units on hand by %d, and bookings in the 24 hours before it took out %d; "+
		"leave out booked parcels that are still in the warehouse, and say so with excludesBooked (--excludes-booked), "+
		"or give countedAt (--counted-at) if the count was taken before the bookings", ErrAmbiguousCount, e.Rise, e.Booked)
}

func (AmbiguousCountError) Unwrap() error { return ErrAmbiguousCount }

// Set applies a checked setting, and returns the product, which may be new. After an error nothing has changed.
func (s *Shelf) Set(setting Setting, past Past, actor string) (*Product, error) {
	if setting.CountedAt.After(s.Now.Add(clockTolerance)) {
		return nil, validate.Faults{{Field: "countedAt", Problem: "is in the future"}}
	}
	p := cmp.Or(s.Find(setting.SKU), &Product{SKU: setting.SKU})
	untracked, taken := p.Untracked, setting.TakenAt(s.Now)
	if setting.Tracked != nil {
		untracked = !*setting.Tracked
	}
	if setting.CountedAt.IsZero() {
		past.AtCount = p.Totals()
	}
	counted, onHand := p.countedBy(setting, past.AtCount, untracked)
	switch rise, booked := onHand-p.OnHand(), past.AtCount.Booked-past.BeforeBookings.Booked; {
	case !setting.CountedAt.IsZero() && taken.Before(p.CountedAt) && rise != 0:
		return nil, fmt.Errorf("%w: it was taken at %s, and this one at %s", ErrOutdatedCount,
			p.CountedAt.UTC().Format(time.RFC3339Nano), taken.UTC().Format(time.RFC3339Nano))
	case setting.mayIncludeBooked() && !untracked && rise > 0 && booked > 0:
		return nil, AmbiguousCountError{Booked: booked, Rise: rise}
	}

	cause := Cause{Kind: Count, Actor: actor, Reason: setting.Reason}
	if setting.Imported {
		cause.Kind = Import
	}
	p.Name = cmp.Or(setting.Name, p.Name)
	s.record(p, cause, 0, func() { p.set(onHand, untracked) })
	if movement := s.Movements[len(s.Movements)-1]; !setting.CountedAt.IsZero() {
		movement.CountedAt, movement.Counted = taken, counted
	}
	if setting.counts() && taken.After(p.CountedAt) {
		p.CountedAt = taken
	}
	return p, nil
}

// countedBy returns the units on hand when the count was taken, and the units on hand now, after the orders and adjustments since. The
// argument then is the product's totals at the time of the count.
func (p *Product) countedBy(setting Setting, then Totals, untracked bool) (counted, onHand int64) {
	now := p.Totals()
	switch {
	case !setting.counts():
		return 0, max(0, p.OnHand())
	case untracked:
		counted = *cmp.Or(setting.OnHand, setting.Available)
		return counted, counted // Orders do not change an untracked product's stock, so the count still holds.
	case setting.OnHand != nil:
		counted = *setting.OnHand
	case *setting.Available == 0 && p.Short > 0 && then == now:
		// The product is already short, so "0 available" is no change. It does not mean that the missing units were found.
		return p.OnHand(), p.OnHand()
	default:
		counted = *setting.Available + then.Committed
	}
	// Do not subtract a loss twice. If the count found 1 unit where orders were promised 3, a later shortage of 2 is the same loss.
	knownMissing := min(now.Missing-then.Missing, max(0, then.Committed-counted))
	return counted, counted + (now.Adjusted - then.Adjusted) - (now.left() - then.left()) + knownMissing
}

func (p *Product) set(onHand int64, untracked bool) {
	p.Untracked = untracked
	p.add(onHand - p.OnHand())
}

// Adjust adds delta to the product's stock. It returns false, and changes nothing, if Available would fall below 0 or rise above MaxUnits.
func (s *Shelf) Adjust(p *Product, delta int64, actor, reason string) bool {
	if delta < -p.Available || delta > max(0, MaxUnits-p.Available) {
		return false
	}
	s.record(p, Cause{Kind: Adjustment, Actor: actor, Reason: reason}, 0, func() {
		p.add(delta)
		p.Adjusted += delta
	})
	return true
}
