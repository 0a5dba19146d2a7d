// Package fraud is the service that watches for bursts of orders from one customer.
package fraud

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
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
	store.Tuples("sightings", func(r *spanRow) *[]fraud.Sighting { return &r.Sightings }),
)

// Schema is the service's database.
var Schema = engine.NewSchema("fraud", spans.Spec, engine.Backfills.Spec)

// Service is the fraud service.
type Service struct {
	engine  *engine.Engine
	rule    fraud.Rule
	history fraud.History
}

// New binds the service to its engine. Call Adopt before it is put to work.
func New(e *engine.Engine, rule fraud.Rule) *Service {
	s := &Service{engine: e, rule: rule}
	e.Listen([]message.Type{message.OrderPlaced, message.OrderRedriven}, s.handle)
	e.OnErasure(s.erase)
	return s
}

// Adopt puts the service's rule in force, unless it is already. A deployment's first rule judges the
// orders that were placed from the given time on; any later one, those from now on.
func (s *Service) Adopt(ctx context.Context, firstSince time.Time) error {
	const enough = 1000 // The spans of the last few windows show what the rule was.
	page, err := spans.Page(ctx, s.engine.Reader(), store.Query{Descending: true, Limit: enough})
	if err != nil {
		return err
	}
	now, newest := s.engine.Now(), make([]fraud.Span, len(page.Items))
	for i, row := range page.Items {
		newest[i] = row.Span
	}
	record, err := s.engine.AmendDeployment(ctx, func(record *deployment.Record) {
		since := now
		if len(record.FraudRules) == 0 {
			since, record.FraudRules = firstSince, fraud.Inherit(s.rule, newest, now)
		}
		record.FraudRules = record.FraudRules.Adopt(s.rule, since)
	})
	s.history = record.FraudRules
	return err
}

// spanHead begins the key of each customer's span. It keeps apart the spans of different rules, so that orders placed
// under one count towards no other.
func spanHead(period fraud.Period, start time.Time) string {
	head := strconv.FormatInt(start.UnixMicro(), 10)
	if !period.Since.IsZero() && period.InheritedAt.IsZero() {
		head += "@" + strconv.FormatInt(period.Since.UnixMicro(), 10)
	}
	return head
}

func (s *Service) handle(m *message.Message) *engine.Task {
	period := s.history.At(m.PlacedAt)
	redriven := m.Type == message.OrderRedriven || len(m.Reached) > 0
	if redriven && m.PlacedAt.Before(period.InheritedAt) {
		return nil // The rule may have been off when the order was placed.
	}
	// The speed of an import says nothing about its customers, and erased orders all have the same one.
	if period.Off() || m.Channel == purchase.ChannelImport || m.Erased {
		return nil
	}
	starts := period.Spans(m.PlacedAt)
	keys := make([]string, len(starts))
	for i, start := range starts {
		keys[i] = store.Key(spanHead(period, start), m.CustomerID)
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
			if judge(b, period.Rule, near, m) {
				// Even an empty span is written: two instances with orders a window apart must collide on a row.
				for _, row := range rows {
					spans.Put(b.Rows, row)
				}
			}
		},
	}
}

// judge reports whether the spans have changed.
func judge(b *engine.Batch, rule fraud.Rule, near []*fraud.Span, m *message.Message) bool {
	var found []fraud.Sighting
	switch seen := fraud.Find(near, m.OrderID, m.PlacedAt); {
	case seen == nil:
		found = rule.Add(near, fraud.Sighting{OrderID: m.OrderID, AtMicros: m.PlacedAt.UnixMicro(), Flow: m.Flow, Attempt: m.Redrive})
	case seen.Flagged && m.Redrive > seen.Attempt:
		seen.Attempt = m.Redrive
		found = append(found, *seen)
	default:
		return false
	}
	for _, sighting := range found {
		b.Publish(saga.Subject{OrderID: sighting.OrderID, Flow: sighting.Flow}.Message(message.Fact{
			Type: message.FraudDetected, Time: b.Now,
			Detail: fmt.Sprintf("the customer placed %d orders within %s", rule.MaxOrders, rule.Window),
		}, 1))
	}
	return true
}
