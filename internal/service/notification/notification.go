// Package notification is the service that tells the shop how each order ended.
package notification

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Notification is one piece of news about one order. It is a job until it has been delivered.
type Notification struct {
	Key      string
	OrderID  string
	Type     message.Type
	Reason   message.Reason
	Time     time.Time
	SentAt   time.Time
	Purchase *purchase.Purchase
	Schedule engine.Schedule
}

// Notifications has a row for each order and type.
var Notifications = store.NewTable("notifications", slices.Concat([]store.Field[Notification]{
	store.Text("key", func(n *Notification) *string { return &n.Key }),
	store.Text("order_id", func(n *Notification) *string { return &n.OrderID }).Fixed(),
	store.Text("type", func(n *Notification) *message.Type { return &n.Type }).Fixed(),
	store.Text("reason", func(n *Notification) *message.Reason { return &n.Reason }).Fixed().Optional(),
	store.Time("time", func(n *Notification) *time.Time { return &n.Time }).Fixed(),
	store.Time("sent_at", func(n *Notification) *time.Time { return &n.SentAt }),
	store.JSON("purchase", func(n *Notification) **purchase.Purchase { return &n.Purchase }).Fixed(),
}, engine.ScheduleFields(func(n *Notification) *engine.Schedule { return &n.Schedule }))...)

var due = Notifications.Index("due_at")

// Schema is the service's database.
var Schema = engine.NewSchema("notification", Notifications.Spec)

var operations = map[message.Type]call.Operation{
	message.OrderFulfilled: call.NotifyFulfilled,
	message.OrderCancelled: call.NotifyCancelled,
}

// Service is the notification service.
type Service struct {
	*engine.Engine
	jobs *engine.Jobs[Notification]
}

// New binds the service to its engine.
func New(e *engine.Engine, recipient engine.Provider, limits engine.CallLimits) *Service {
	s := &Service{Engine: e, jobs: engine.NewJobs(e, engine.JobSpec[Notification]{
		Table: Notifications, Due: due, Provider: recipient, Limits: limits,
		Key:      func(n *Notification) string { return n.Key },
		Schedule: func(n *Notification) *engine.Schedule { return &n.Schedule },
		Request:  (*Notification).request,
		Apply: func(b *engine.Batch, n *Notification, result engine.Result) {
			if result.Outcome.Status == call.Done && n.SentAt.IsZero() {
				n.SentAt = b.Now
			}
		},
	})}
	e.Read([]message.Type{message.OrderFulfilled, message.OrderCancelled}, s.handle)
	return s
}

func (n *Notification) request() call.Request {
	if !n.SentAt.IsZero() {
		return call.Request{}
	}
	operation := operations[n.Type]
	return call.Request{
		Operation: operation, Key: call.Key(n.OrderID, operation, 0),
		OrderID: n.OrderID, Purchase: n.Purchase, Reason: n.Reason, Time: n.Time,
	}
}

func (s *Service) handle(m *message.Message) *engine.Task {
	key := store.Key(m.OrderID, string(m.Type))
	return &engine.Task{
		Need: func(b *engine.Batch) { Notifications.Need(b.Rows, key) },
		Decide: func(b *engine.Batch) {
			if Notifications.Get(b.Rows, key) != nil {
				b.AfterCommit(func() {
					s.Log.Info("duplicate notification suppressed", "orderId", m.OrderID, "customerId", m.CustomerID, "type", m.Type)
				})
				return
			}
			n := &Notification{Key: key, OrderID: m.OrderID, Type: m.Type, Reason: m.Reason, Time: b.Now, Purchase: m.Purchase}
			if !m.Time.IsZero() {
				n.Time = m.Time.UTC().Truncate(time.Microsecond) // As it will read after a restart.
			}
			s.jobs.Follow(b, n, call.Request{})
		},
	}
}
