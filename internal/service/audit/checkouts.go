package audit

import (
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/store"
)

// milestone is a fact that nearly every order has, with nothing to say but its time.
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

// milestoneOf returns an index of milestones, or -1.
func milestoneOf(m *message.Message) int {
	return slices.IndexFunc(milestones[:], func(ms milestone) bool { return ms.Type == m.Type && ms.seq == m.Seq && m.Part == "" })
}

// checkoutSpan is the most time between the milestones of one row, and so how far a list must look back in its index.
const checkoutSpan = 5 * time.Second

// Checkout has the time of each of an order's milestones, or the zero time. One row for the five takes a seventh of their bytes.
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

// hasRoomFor reports whether the row can hold all that the trail keeps of a milestone's message.
func (c *Checkout) hasRoomFor(m *message.Message) bool {
	if m.Reason != "" || m.Detail != "" || m.Actor != "" || m.Step != "" || m.Time.IsZero() {
		return false
	}
	return c.first().IsZero() || (m.Time.Sub(c.first()) <= checkoutSpan && c.last().Sub(m.Time) <= checkoutSpan)
}

// Events returns the facts that the row stands for.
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

// wholeTrail is the name under which operators find a row for every fact.
const wholeTrail = "audit_events"

// trailView does in SQL what Checkout.Events does.
func trailView() store.View {
	sql := `SELECT "key", order_id, "type", seq, service, "level", "time", reason, detail, step, part, actor FROM ` + Events.Name
	for _, ms := range milestones {
		sql += fmt.Sprintf("\nUNION ALL SELECT order_id || '%s', order_id, '%s', %d, '%s', %d, %s, NULL, NULL, NULL, NULL, NULL "+
			"FROM %s WHERE %[6]s IS NOT NULL",
			eventKey("", ms.seq, string(ms.Type)), ms.Type, ms.seq, ms.service, Info, ms.column, Checkouts.Name)
	}
	return store.View{Name: wholeTrail, SQL: sql, Migration: 2}
}
