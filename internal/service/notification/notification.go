// Package notification is the service that tells the shop how each order ended, and what has happened to it since.
package notification

import (
	"context"
	"maps"
	"slices"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Notification is one webhook message about one order. It is retried until it has been delivered.
type Notification struct {
	Key      string
	OrderID  string
	Type     message.Type
	Reason   message.Reason
	Detail   string
	Time     time.Time
	SentAt   time.Time
	Purchase *purchase.Purchase
	// Simulated lists the order's steps that ran with a simulated provider.
	Simulated []message.Step
	// Part, Entry and Reference are set if the notification is about an event after checkout, such as a return or a refund.
	Part      string
	Entry     *aftersale.Entry
	Reference string
	// Action is set if the notification asks the customer to pay.
	Action   *payment.Action
	Schedule call.Schedule
}

// Notifications has a row for each notification. The key is the order, the event type and the part, so duplicate events share a row.
var Notifications = engine.NewJobTable("notifications", (*Notification).schedule, []store.Field[Notification]{
	store.Text("key", func(n *Notification) *string { return &n.Key }),
	store.Text("order_id", func(n *Notification) *string { return &n.OrderID }).Fixed(),
	store.Text("type", func(n *Notification) *message.Type { return &n.Type }).Fixed(),
	store.Text("reason", func(n *Notification) *message.Reason { return &n.Reason }).Fixed().Optional(),
	store.Time("time", func(n *Notification) *time.Time { return &n.Time }).Fixed(),
	store.Time("sent_at", func(n *Notification) *time.Time { return &n.SentAt }),
	store.JSON("purchase", func(n *Notification) **purchase.Purchase { return &n.Purchase }).Fixed().ReshapedBy(3),
	store.Text("detail", func(n *Notification) *string { return &n.Detail }).Fixed().Optional().AddedBy(2),
	store.Text("part", func(n *Notification) *string { return &n.Part }).Fixed().Optional().AddedBy(2),
	store.Text("reference", func(n *Notification) *string { return &n.Reference }).Fixed().Optional().AddedBy(2),
	store.Sparse("entry", func(n *Notification) **aftersale.Entry { return &n.Entry }, func(e *aftersale.Entry) bool { return e == nil }).
		Fixed().AddedBy(2),
	store.Rare("simulated", func(n *Notification) *[]message.Step { return &n.Simulated }).Fixed().AddedBy(3),
	store.Sparse("action", func(n *Notification) **payment.Action { return &n.Action }, func(a *payment.Action) bool { return a == nil }).
		Fixed().AddedBy(3),
}, nil)

// Schema is the service's database.
var Schema = engine.NewSchema("notification", Notifications.Spec)

var operations = map[message.Type]call.Operation{
	message.OrderFulfilled:      call.NotifyFulfilled,
	message.OrderCancelled:      call.NotifyCancelled,
	message.CancellationRefused: call.NotifyCancellationRefused,
	message.PaymentRequired:     call.NotifyPaymentRequired,
	message.OrderPaid:           call.NotifyPaid,
	message.OrderShipped:        call.NotifyShipped,
	message.OrderReturned:       call.NotifyReturned,
	message.OrderRefunded:       call.NotifyRefunded,
	message.OrderDisputed:       call.NotifyDisputed,
	message.UnitsCancelled:      call.NotifyChanged,
	message.AddressChanged:      call.NotifyChanged,
	message.LinesAdded:          call.NotifyChanged,
	message.ReturnAnnounced:     call.NotifyChanged,
	message.ReturnClosed:        call.NotifyChanged,
	message.TrackingCorrected:   call.NotifyChanged,
	message.AddressKept:         call.NotifyChangeFailed,
	message.AdditionFailed:      call.NotifyChangeFailed,
}

// Service is the notification service.
type Service struct {
	engine *engine.Engine
	jobs   *engine.Jobs[Notification]
}

// New binds the service to its engine.
func New(e *engine.Engine, recipient engine.Provider, limits engine.CallLimits) *Service {
	s := &Service{engine: e, jobs: engine.NewJobs(e.NewCaller(e.Name(), recipient, limits), engine.JobSpec[Notification]{
		Table:   Notifications,
		Key:     func(n *Notification) string { return n.Key },
		Request: request,
		Need:    needFulfilment,
		Apply: func(b *engine.Batch, n *Notification, _ call.Request, outcome call.Outcome) {
			if outcome.Status == call.Done && n.SentAt.IsZero() {
				n.delivered(b)
			}
		},
	})}
	e.Listen(slices.Collect(maps.Keys(operations)), s.handle)
	e.OnErasure(engine.EraseRows(e, Notifications.Table, (*Notification).erase))
	return s
}

// delivered marks the notification as sent. An event from another program (its purchase has no currency) may be about an order that
// ordersaga does not have, and so will never erase. So the customer's data in such a notification is removed now.
func (n *Notification) delivered(b *engine.Batch) {
	if n.SentAt = b.Now; n.Purchase != nil && n.Purchase.Currency == "" {
		n.Purchase = nil
		Notifications.Rewrite(b.Rows, n)
	}
}

// erase removes the customer's data from the notification. If it has not been delivered yet, it is still sent, without that data.
func (n *Notification) erase(erasedAt time.Time) {
	n.Purchase, n.Detail, n.Schedule.LastError = n.Purchase.Anonymous(), message.ErasedDetail(n.Detail, n.Time, erasedAt), ""
	n.Action, n.Entry = nil, n.Entry.Anonymous()
}

func (n *Notification) schedule() *call.Schedule { return &n.Schedule }

func fulfilmentKey(orderID string) string { return store.Key(orderID, string(message.OrderFulfilled)) }

func needFulfilment(b *engine.Batch, key string) {
	Notifications.Need(b.Rows, fulfilmentKey(store.KeyHead(key)))
}

// withLines returns the notification's purchase. An event after checkout has no lines, so it takes those of the order's fulfilment.
func (n *Notification) withLines(b *engine.Batch) *purchase.Purchase {
	if n.Part == "" || n.Purchase.Items != nil {
		return n.Purchase
	}
	whole := *n.Purchase
	if fulfilment := Notifications.Get(b.Rows, fulfilmentKey(n.OrderID)); fulfilment != nil && fulfilment.Purchase != nil {
		whole.Items, whole.Charges = fulfilment.Purchase.Items, fulfilment.Purchase.Charges
	}
	return &whole
}

func request(b *engine.Batch, n *Notification) call.Request {
	// The shop is not notified that an order of history is fulfilled. That row is kept only so that later notifications have the order's lines.
	if !n.SentAt.IsZero() || (n.Type == message.OrderFulfilled && n.Purchase.History != nil) {
		return call.Request{}
	}
	operation, id := operations[n.Type], call.ID{OrderID: n.OrderID, Part: n.Part, Stable: n.Purchase.StableKeys}
	request := call.Request{
		Operation: operation, Key: id.Key(operation, 0),
		OrderID: n.OrderID, Purchase: n.withLines(b), Reason: n.Reason, Detail: n.Detail, Time: n.Time, Simulated: n.Simulated,
	}
	if n.Type == message.PaymentRequired {
		request.Action = n.Action
	} else if n.Part != "" {
		request.PartID, request.Entry, request.Reference = id.PartID(), n.Entry, n.Reference
	}
	return request
}

func (s *Service) handle(m *message.Message) *engine.Task {
	key, part := store.Key(m.OrderID, string(m.Type)), m.Part
	if m.Type == message.PaymentRequired {
		if m.Action == nil {
			return nil // The order has been erased, so there is nothing left to ask of its customer.
		}
		part = aftersale.Part(m.PaymentID + " " + m.Action.Type) // An order asks once for each payment and type of action.
	}
	if part != "" {
		key = store.Key(key, part)
	}
	return &engine.Task{
		Need: func(b *engine.Batch) {
			Notifications.Need(b.Rows, key)
			needFulfilment(b, key)
		},
		Decide: func(b *engine.Batch) {
			if Notifications.Get(b.Rows, key) != nil {
				b.AfterCommit(func() {
					s.engine.Log.Info("duplicate notification suppressed", "orderId", m.OrderID, "type", m.Type)
				})
				return
			}
			n := &Notification{
				Key: key, OrderID: m.OrderID, Type: m.Type, Reason: m.Reason, Detail: m.Detail, Time: b.Now, Purchase: m.Purchase,
			}
			n.Part, n.Entry, n.Reference, n.Simulated, n.Action = part, m.Entry, m.ProviderReference, m.SimulatedSteps, m.Action
			if !m.Time.IsZero() {
				// Round the time as the database does, so that a retry after a restart sends the same body.
				n.Time = m.Time.UTC().Truncate(time.Microsecond)
			}
			s.jobs.Follow(b, n, call.Request{})
		},
	}
}

// OfOrder returns the notifications about an order that have been sent or will be, without their purchases.
func (s *Service) OfOrder(ctx context.Context, orderID string) ([]*Notification, error) {
	const enough = 1000
	query := store.Query{Where: Notifications.Under(orderID), Limit: enough, Omit: "purchase"}
	page, err := Notifications.Page(ctx, s.engine.Reader(), query)
	return slices.DeleteFunc(page.Items, func(n *Notification) bool { return n.SentAt.IsZero() && n.Schedule.DueAt.IsZero() }), err
}

// CountUndelivered counts the notifications that the shop has yet to accept.
func (s *Service) CountUndelivered(ctx context.Context) (int, error) {
	query := Notifications.Waiting()
	query.Omit = "purchase"
	return Notifications.Count(ctx, s.engine.Reader(), query)
}
