package console

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service/audit"
)

// timeline is an order's facts, each in the lane of the service that published it.
type timeline struct {
	Lanes []string
	Marks []mark
}

type mark struct {
	Lane, Title, Detail string
	// Tone is good, bad, undo, warn or plain.
	Tone  string
	After time.Duration
	At    time.Time
}

var capital = regexp.MustCompile(`\B[A-Z]`)

func markOf(event *audit.Event) mark {
	title := words(capital.ReplaceAllString(string(event.Type), " $0"))
	m := mark{Lane: cmp.Or(string(event.Step), event.Service), Title: title, Detail: event.Detail, At: event.Time, Tone: "plain"}
	if m.Detail == "" {
		m.Detail = words(event.Reason)
	}
	switch result := saga.ResultOf(event.Type); {
	case event.Level == audit.Error:
		m.Tone = "warn"
	case result == message.Done, event.Type == message.OrderFulfilled:
		m.Tone = "good"
	case result == message.Refused, event.Type == message.FraudDetected, event.Type == message.OrderCancelled:
		m.Tone = "bad"
	case result == message.Undone, event.Type == message.CancellationRequested:
		m.Tone = "undo"
	}
	return m
}

func (c *console) timeline(ctx context.Context, o *order.Order) (timeline, error) {
	t := timeline{Lanes: []string{saga.OrderService}}
	for _, step := range o.Steps() {
		t.Lanes = append(t.Lanes, string(step))
	}
	t.Lanes = append(t.Lanes, "notification")
	events, err := c.Audit.List(ctx, audit.Filter{OrderID: o.ID}, nil, api.MaxBulk)
	if err != nil {
		return t, err
	}
	for _, event := range events.Items {
		m := markOf(event)
		if t.Marks = append(t.Marks, m); !slices.Contains(t.Lanes, m.Lane) {
			t.Lanes = append(t.Lanes, m.Lane)
		}
	}
	notifications, err := c.Notification.OfOrder(ctx, o.ID)
	if err != nil {
		return t, err
	}
	for _, n := range notifications {
		m := mark{Lane: "notification", Title: "Shop notified", At: n.SentAt, Tone: "plain"}
		if n.SentAt.IsZero() {
			m.Title, m.At, m.Tone = "Not delivered yet", n.Time, "warn"
		}
		t.Marks = append(t.Marks, m)
	}
	slices.SortStableFunc(t.Marks, func(a, b mark) int { return a.At.Compare(b.At) })
	for i := range t.Marks {
		t.Marks[i].After = t.Marks[i].At.Sub(o.PlacedAt)
	}
	return t, nil
}
