// Package fraud is the service that watches for bursts of orders from one customer.
package fraud

import (
	"fmt"
	"strconv"
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

type spanRow struct {
	// Key begins with the time, so new rows land together at the end of the table.
	Key string
	fraud.Span
}

var spans = store.NewTable("order_spans",
	store.Text("key", func(r *spanRow) *string { return &r.Key }),
	store.Time("start", func(r *spanRow) *time.Time { return &r.Start }).Fixed(),
	store.List("sightings", func(r *spanRow) *[]fraud.Sighting { return &r.Sightings }),
)

// Schema is the service's database.
var Schema = engine.NewSchema("fraud", spans.Spec)

// Service is the fraud service.
type Service struct {
	*engine.Engine
	rule fraud.Rule
}

// New binds the service to its engine.
func New(e *engine.Engine, rule fraud.Rule) *Service {
	s := &Service{Engine: e, rule: rule}
	e.Read([]message.Type{message.OrderPlaced, message.OrderRedriven}, s.handle)
	return s
}

func (s *Service) handle(m *message.Message) *engine.Task {
	// The speed of an import says nothing about its customers.
	if s.rule.MaxOrders == 0 || s.rule.Window == 0 || m.Channel == purchase.ChannelImport {
		return nil
	}
	starts := s.rule.Spans(m.PlacedAt)
	keys := make([]string, len(starts))
	for i, start := range starts {
		keys[i] = store.Key(strconv.FormatInt(start.UnixMicro(), 10), m.CustomerID)
	}
	return &engine.Task{
		Need: func(b *engine.Batch) {
			for _, key := range keys {
				spans.Need(b.Rows, key)
			}
		},
		Decide: func(b *engine.Batch) {
			rows, near := make([]*spanRow, len(keys)), make([]*fraud.Span, len(keys))
			for i, key := range keys {
				if rows[i] = spans.Get(b.Rows, key); rows[i] == nil {
					rows[i] = &spanRow{Key: key, Span: fraud.Span{Start: starts[i]}}
				}
				near[i] = &rows[i].Span
			}
			if s.judge(b, near, m) {
				// Even an empty span is written: two instances with orders a window apart must collide on a row.
				for _, row := range rows {
					spans.Put(b.Rows, row)
				}
			}
		},
	}
}

// judge reports whether the spans have changed.
func (s *Service) judge(b *engine.Batch, near []*fraud.Span, m *message.Message) bool {
	var found []fraud.Sighting
	switch seen := fraud.Find(near, m.OrderID, m.PlacedAt); {
	case seen == nil:
		found = s.rule.See(near, fraud.Sighting{OrderID: m.OrderID, AtMicros: m.PlacedAt.UnixMicro(), Flow: m.Flow, Attempt: m.Attempt})
	case seen.Flagged && m.Attempt > seen.Attempt:
		seen.Attempt = m.Attempt
		found = append(found, *seen)
	default:
		return false
	}
	for _, sighting := range found {
		b.Publish(message.Subject{OrderID: sighting.OrderID, Flow: sighting.Flow}.Message(message.Fact{
			Type: message.FraudDetected, Time: b.Now,
			Detail: fmt.Sprintf("the customer placed %d orders within %s", s.rule.MaxOrders, s.rule.Window),
		}, 1))
	}
	return true
}
