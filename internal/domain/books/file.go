// Package books owns the rules by which the services' separate records must agree.
package books

import (
	"fmt"
	"slices"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/domain/sales"
)

// Violation is a broken rule, about an order, a SKU, or an hour's sales, which has neither.
type Violation struct {
	OrderID string `json:"orderId,omitempty"`
	SKU     string `json:"sku,omitempty"`
	Rule    string `json:"rule"`
	Detail  string `json:"detail"`
}

// Entry is a fact as the audit trail has it.
type Entry struct {
	OrderID string
	Service string
	Type    message.Type
	Seq     int
}

// File is all that the services hold under one order id. Any part may be missing.
type File struct {
	OrderID                        string
	Order                          *order.Order
	Saga                           *saga.Saga
	Reservation, Payment, Shipment *participant.Record
	// Charge is the payment's amount as its own columns have it.
	Charge   money.Money
	Audit    []Entry
	Notified []message.Type
	Sale     *sales.Sale
}

// WithoutPurchases returns a copy that lacks the purchase, of which a file has up to five copies. A stored
// purchase never changes, so what is left is small and still shows whether anything has happened to the order.
func (f *File) WithoutPurchases() *File {
	light := *f
	if f.Order != nil {
		light.Order = new(*f.Order)
		light.Order.Purchase = purchase.Purchase{}
	}
	for _, record := range []**participant.Record{&light.Reservation, &light.Payment, &light.Shipment} {
		if *record != nil {
			*record = new(**record)
			(*record).Purchase = nil
		}
	}
	if f.Sale != nil {
		light.Sale = new(*f.Sale)
		light.Sale.Items = nil
	}
	return &light
}

// part is one step's record, with what it is called in a violation.
type part struct {
	step   message.Step
	noun   string
	record *participant.Record
}

func (f *File) parts() []part {
	return []part{{message.Inventory, "reservation", f.Reservation}, {message.Payment, "payment", f.Payment}, {message.Shipping, "shipment", f.Shipment}}
}

func state(record *participant.Record) participant.State {
	if record == nil {
		return "absent"
	}
	return record.State
}

type checker struct {
	*File
	violations []Violation
}

func (c *checker) violate(rule, format string, args ...any) {
	c.violations = append(c.violations, Violation{OrderID: c.OrderID, Rule: rule, Detail: fmt.Sprintf(format, args...)})
}

// Check returns the rules that the file breaks once no message about it is under way.
// While one is, a sound order may break them for a moment.
func (f *File) Check() []Violation {
	c := checker{File: f}
	if f.Order == nil {
		c.orphans()
		return c.violations
	}
	c.order()
	for _, p := range f.parts() {
		c.step(p)
	}
	c.shipment()
	c.trail()
	c.sale()
	return c.violations
}

// orphans leaves notifications alone: another program may have asked for one.
func (c *checker) orphans() {
	for _, p := range c.parts() {
		if p.record != nil {
			c.violate("orphaned-"+p.noun, "there is a %s (%s), but no order", p.noun, p.record.State)
		}
	}
	if c.Saga != nil {
		c.violate("orphaned-saga", "there is a saga, but no order")
	}
	if c.Sale != nil {
		c.violate("orphaned-sale", "there is a sale, but no order")
	}
	if len(c.Audit) > 0 {
		c.violate("orphaned-audit-record", "the audit trail has %s, but there is no order", c.Audit[0].Type)
	}
}

func (c *checker) order() {
	o := *c.Order
	o.Saga = c.Saga
	switch orchestrated := o.Flow == message.Orchestration; {
	case orchestrated && c.Saga == nil:
		c.violate("missing-saga", "the order is orchestrated, but has no saga")
	case !orchestrated && c.Saga != nil:
		c.violate("orphaned-saga", "the order is choreographed, but has a saga")
	case !o.Sound():
		c.violate("wrong-status", "the order is %s, which does not follow from what its steps reported", o.Status)
	}
	checked, faults := o.Check(func(string) (money.Currency, bool) { return o.Amount().Currency, true })
	if len(faults) > 0 || checked.Total != o.Total {
		c.violate("wrong-amount", "the order's total is %s, but its lines make %s", o.Amount(), checked.Amount())
	}
	if o.Progress.Payment.Repeated() {
		c.violate("refunded-twice", "both the provider and a person refunded %s, and nobody has resolved that yet", o.Amount())
	}
	for _, news := range []message.Type{message.OrderFulfilled, message.OrderCancelled} {
		if o.Journal.Has(news) && !slices.Contains(c.Notified, news) {
			c.violate("missing-notification", "no notification of %s is recorded", news)
		}
	}
}

func (c *checker) step(p part) {
	o, now := c.Order, state(p.record)
	switch {
	case p.record == nil && (o.Status == order.Fulfilled || o.Progress.Of(p.step).Result != ""):
		c.violate("missing-"+p.noun, "the order is %s, but its %s is missing", o.Status, p.noun)
	case p.record == nil:
	case o.Status == order.Fulfilled && !now.Holds(), o.Status == order.Cancelled && (now.Holds() || now == participant.Doing):
		c.violate("wrong-"+p.noun, "the order is %s, but its %s is %s", o.Status, p.noun, now)
	case !p.record.Sound(p.step):
		c.violate("wrong-"+p.noun, "the %s is %s, which does not follow from what it reported", p.noun, now)
	case now == participant.Skipped && p.record.Purchase == nil:
	case p.step == message.Payment && c.Charge != o.Amount():
		c.violate("wrong-amount", "the order's total is %s, but its payment is for %s", o.Amount(), c.Charge)
	case p.record.Purchase == nil || !o.Equal(&p.record.Purchase.Draft) || o.Total != p.record.Purchase.Total:
		c.violate("wrong-"+p.noun, "the %s is for other lines, amounts or details than the order", p.noun)
	}
}

// sale checks the row from which the order counts in the sales figures, or is known not to.
func (c *checker) sale() {
	o, sale := c.Order, c.Sale
	cancelled := o.Journal.Has(message.OrderCancelled)
	finished := cancelled || o.Journal.Has(message.OrderFulfilled)
	switch {
	case sale == nil && finished:
		c.violate("missing-sale", "the order is %s, but the sales service has no record of it", o.Status)
	case sale == nil:
	case !finished:
		c.violate("orphaned-sale", "there is a sale, but the order has never been fulfilled or cancelled")
	case cancelled && !sale.Cancelled:
		c.violate("wrong-sale", "the order was cancelled, but still counts as a sale")
	case sale.Cancelled && !cancelled:
		c.violate("wrong-sale", "the order is %s, but its sale is marked as cancelled", o.Status)
	case sale.Currency != o.Currency || !sale.Time.Equal(o.PlacedAt) || !slices.Equal(sale.Items, o.Items):
		c.violate("wrong-sale", "the sale has other lines, or another currency or time, than the order")
	}
}

// shipment holds in every status: whatever is on its way is paid for and taken from stock.
func (c *checker) shipment() {
	shipment := state(c.Shipment)
	if !shipment.Holds() && shipment != participant.Doing {
		return
	}
	if payment := state(c.Payment); !payment.Holds() {
		c.violate("shipped-unpaid", "the shipment is %s, but the payment is %s", shipment, payment)
	}
	if reservation := state(c.Reservation); !reservation.Holds() {
		c.violate("shipped-without-stock", "the shipment is %s, but the reservation is %s", shipment, reservation)
	}
}

// trail checks that the audit trail has each fact that a service remembers, and no other.
func (c *checker) trail() {
	// These two are the only facts that no journal holds.
	unexplained := slices.DeleteFunc(slices.Clone(c.Audit), func(e Entry) bool {
		return e.OrderID == c.OrderID && (e.Type == message.OrderRedriven || e.Type == message.FraudDetected)
	})
	expect := func(service string, journal message.Journal) {
		for i, fact := range journal {
			if fact.Type == "" {
				continue // Its record was lost, so its entry has nothing to match.
			}
			if at := slices.Index(unexplained, Entry{OrderID: c.OrderID, Service: service, Type: fact.Type, Seq: i + 1}); at >= 0 {
				unexplained = slices.Delete(unexplained, at, at+1)
			} else {
				c.violate("missing-audit-record", "the audit trail lacks %s", fact.Type)
			}
		}
	}
	expect(message.Orders.Publisher(), c.Order.Journal)
	for _, p := range c.parts() {
		if p.record != nil {
			expect(string(p.step), p.record.Journal)
		}
	}
	for _, entry := range unexplained {
		c.violate("orphaned-audit-record", "the audit trail has %s, which %s has no record of", entry.Type, entry.Service)
	}
	if c.Order.Reason == message.Fraud && !slices.ContainsFunc(c.Audit, func(e Entry) bool { return e.Type == message.FraudDetected }) {
		c.violate("missing-audit-record", "the audit trail lacks %s", message.FraudDetected)
	}
}
