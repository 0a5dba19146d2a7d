package upgrade

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/engine"
	service "ordersaga/internal/service/fraud"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/shipping"
	"ordersaga/internal/store"
)

// This file infers from a database's rows the settings that format 1 did not record: its providers and its fraud rule.

// LastProvider returns the kind of provider that a service last ran with, or "" if its rows do not tell.
func LastProvider(ctx context.Context, e *engine.Engine) (string, error) {
	switch e.Name() {
	case payment.Schema.Service:
		return providerOfNewest(ctx, e, payment.Payments.Spec)
	case shipping.Schema.Service:
		return providerOfNewest(ctx, e, shipping.Shipments.Spec)
	case notification.Schema.Service:
		query := notification.Notifications.Waiting()
		query.Descending, query.Limit = true, 1
		last, err := notification.Notifications.Page(ctx, e.Reader(), query)
		if len(last.Items) > 0 && last.Items[0].Schedule.Attempts > 0 { // Only a webhook can fail to take a notification.
			return deployment.HTTP, nil
		}
		return "", err
	}
	return "", nil
}

func providerOfNewest(ctx context.Context, e *engine.Engine, table *store.Spec) (string, error) {
	const enough = 100 // The newest rows may be tombstones, which went to no provider.
	rows, err := e.Reader().Scan(ctx, table, store.Query{Descending: true, Limit: enough, Omit: "purchase"})
	for _, row := range rows {
		if kind := row[table.Position("provider")].Text; kind != "" {
			return kind, nil
		}
	}
	return "", err
}

// InheritFraudRule records that the given rule has been in force all along, if the fraud service's rows bear that out and it has
// recorded no rule. Orders that were still on the bus at the upgrade are then checked. Call it before the service adopts its rule.
//
// It also removes what was stored under a window that is no longer known. No verdict reads that, and no erasure could find it.
func InheritFraudRule(ctx context.Context, e *engine.Engine, rule fraud.Rule) error {
	const enough = 1000 // The spans of the last few windows show what the rule was.
	page, err := service.Spans.Page(ctx, e.Reader(), store.Query{Descending: true, Limit: enough})
	if err != nil {
		return err
	}
	newest := make([]fraud.Span, len(page.Items))
	for i, row := range page.Items {
		newest[i] = row.Span
	}
	record, err := e.AmendDeployment(ctx, func(record *deployment.Record) {
		if len(record.FraudRules) == 0 {
			record.FraudRules = inherit(rule, newest, e.Now())
		}
	})
	if err != nil {
		return err
	}
	return engine.Convert(ctx, e, "spans of unknown rules", service.Spans.Spec, func(_ context.Context, page *engine.Conversion) error {
		for _, stored := range page.Rows {
			if rows, err := service.Spans.Decode([]store.Row{stored}); err != nil {
				page.Skip(err)
			} else {
				forgetUnreachable(page, rows[0], record.FraudRules)
			}
		}
		return nil
	})
}

func forgetUnreachable(page *engine.Conversion, row *service.SpanRow, rules fraud.History) {
	before := len(row.Sightings)
	row.Sightings = slices.DeleteFunc(row.Sightings, func(sighting fraud.Sighting) bool {
		return !slices.Contains(service.HeadsNear(rules, time.UnixMicro(sighting.AtMicros)), store.KeyHead(row.Key))
	})
	if len(row.Sightings) == 0 {
		page.Delete(service.Spans.Spec, row.Key)
	} else if len(row.Sightings) < before {
		engine.Update(page, service.Spans, row)
	}
}

// inherit takes a rule to have applied since the oldest of some spans, if it would have produced the same spans. Otherwise it returns nil.
func inherit(rule fraud.Rule, spans []fraud.Span, now time.Time) fraud.History {
	if len(spans) == 0 || rule.Off() || slices.ContainsFunc(spans, func(span fraud.Span) bool { return contradicts(rule, span) }) {
		return nil
	}
	oldest := slices.MinFunc(spans, func(a, b fraud.Span) int { return a.Start.Compare(b.Start) })
	return fraud.History{{Rule: rule, Since: oldest.Start, InheritedAt: now}}
}

// contradicts reports a span that was made under another window than the rule's, or that has a burst which was not flagged.
func contradicts(rule fraud.Rule, span fraud.Span) bool {
	const windowsPerSpan = 4 // As format 1 had it.
	width := rule.Window * windowsPerSpan
	for i, sighting := range span.Sightings {
		first := i - rule.MaxOrders + 1
		endsBurst := first >= 0 && sighting.AtMicros-span.Sightings[first].AtMicros <= rule.Window.Microseconds()
		if inWrongSpan := !time.UnixMicro(sighting.AtMicros).Truncate(width).Equal(span.Start); inWrongSpan || (endsBurst && !sighting.Flagged) {
			return true
		}
	}
	return !span.Start.Truncate(width).Equal(span.Start)
}
