package audit

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/store"
)

// milestone is one of the five events of a successful checkout. Nearly every order has them, and only their times need to be stored.
type milestone struct {
	message.Type
	seq             int
	service, column string
}

var milestones = [...]milestone{
	{message.OrderPlaced, 1, saga.OrderService, "placed_at"},
	{message.StockReserved, 1, string(message.Inventory), "reserved_at"},
	{message.PaymentApproved, 1, string(message.Payment), "approved_at"},
	{message.ShipmentBooked, 1, string(message.Shipping), "booked_at"},
	{message.OrderFulfilled, 2, saga.OrderService, "fulfilled_at"},
}

// milestoneOf returns the message's index in milestones, or -1 if the message is not a milestone.
func milestoneOf(m *message.Message) int {
	return slices.IndexFunc(milestones[:], func(ms milestone) bool { return ms.Type == m.Type && ms.seq == m.Seq && m.Part == "" })
}

// checkoutSpan is the longest time between the first and the last milestone in one Checkout. A milestone outside that span is stored in
// Events. So a listing that starts at time t needs only the rows whose first_at is at least t - checkoutSpan.
const checkoutSpan = 5 * time.Second

// Checkout stores the times of an order's five milestones in one row, which takes a seventh of the space of five rows in Events. The time
// is zero for a milestone that the row does not hold.
type Checkout struct {
	OrderID string
	Times   [len(milestones)]time.Time
}

// Checkouts has a row for each order that has passed a milestone.
var Checkouts = func() *store.Table[Checkout] {
	fields := []store.Field[Checkout]{
		store.Text("order_id", func(c *Checkout) *string { return &c.OrderID }),
		store.Derived((*Checkout).first, store.Time("first_at", store.Itself[time.Time])),
		store.Derived((*Checkout).last, store.Time("last_at", store.Itself[time.Time])),
	}
	for i, ms := range milestones {
		fields = append(fields, store.Time(ms.column, func(c *Checkout) *time.Time { return &c.Times[i] }))
	}
	return store.NewTable("audit_checkouts", fields...).AddedBy(2)
}()

var byFirst = Checkouts.Index("first_at")

func (c *Checkout) first() (first time.Time) {
	for _, at := range c.Times {
		if !at.IsZero() && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

func (c *Checkout) last() time.Time { return slices.MaxFunc(c.Times[:], time.Time.Compare) }

// hasRoomFor reports whether a milestone's message can be stored in this row without loss. The message must have no details besides its
// time, and that time must be within checkoutSpan of the row's other milestones.
func (c *Checkout) hasRoomFor(m *message.Message) bool {
	if m.Reason != "" || m.Detail != "" || m.Actor != "" || m.Step != "" || m.Time.IsZero() {
		return false
	}
	return c.first().IsZero() || (m.Time.Sub(c.first()) <= checkoutSpan && c.last().Sub(m.Time) <= checkoutSpan)
}

// Events expands the row into an Event for each milestone that it holds.
func (c *Checkout) Events() (events []*Event) {
	for i, ms := range milestones {
		if at := c.Times[i]; !at.IsZero() {
			events = append(events, &Event{
				Key: eventKey(c.OrderID, ms.seq, string(ms.Type)), OrderID: c.OrderID, Type: ms.Type, Seq: ms.seq, Service: ms.service, Time: at,
			})
		}
	}
	return events
}

// trailViewName is the name of the SQL view in which operators can query all facts, from both Events and Checkouts.
const trailViewName = "audit_events"

// trailView defines the view of all facts: the rows of Events, plus a row for each milestone in Checkouts.
func trailView() store.View {
	sql := `SELECT "key", order_id, "type", seq, service, "level", "time", reason, detail, step, part, actor FROM ` + Events.Name
	for _, ms := range milestones {
		sql += fmt.Sprintf("\nUNION ALL SELECT order_id || '%s', order_id, '%s', %d, '%s', %d, %s, NULL, NULL, NULL, NULL, NULL "+
			"FROM %s WHERE %[6]s IS NOT NULL",
			eventKey("", ms.seq, string(ms.Type)), ms.Type, ms.seq, ms.service, Info, ms.column, Checkouts.Name)
	}
	return store.View{Name: trailViewName, SQL: sql, Migration: 2}
}
