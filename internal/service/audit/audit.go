// Package audit is the service that keeps the trail of every fact about every order.
package audit

import (
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Level is how much a fact should worry an operator.
type Level int

// The levels.
const (
	Info Level = iota
	Warn
	Error
)

var levelNames = [...]string{Info: "INFO", Warn: "WARN", Error: "ERROR"}

func (l Level) String() string { return levelNames[min(max(l, Info), Error)] }

// ParseLevel reads a level's name in any letter case, and "warning" too.
func ParseLevel(name string) (Level, bool) {
	for level, known := range levelNames {
		if strings.TrimSuffix(strings.ToUpper(name), "ING") == known {
			return Level(level), true
		}
	}
	return Info, false
}

// levels has every type that is not Info: a warning turns an order back, an error needs a person.
var levels = map[message.Type]Level{
	message.StockRejected: Warn, message.PaymentFailed: Warn, message.ShipmentRefused: Warn,
	message.FraudDetected: Warn, message.CancellationRequested: Warn, message.OrderCancelled: Warn,
	message.OrderRedriven: Warn, message.OrderResolved: Warn, message.StepRefused: Warn, message.ShortageReported: Warn,
	message.RefundFailed: Error, message.RefundRepeated: Error, message.ShipmentCancelRefused: Error, message.StepStalled: Error,
	message.StepUndoRefused: Error, message.PartRefundFailed: Error, message.PartRefundRepeated: Error, message.CaptureFailed: Error,
	message.OrderDisputed: Error, message.FraudFlagged: Error, message.DispatchBlocked: Warn, message.ParcelReported: Error,
	message.ParcelResolved: Warn, message.LostMovementsAccepted: Warn,
}

// Event is one fact in the trail.
type Event struct {
	Key     string
	OrderID string
	Type    message.Type
	Seq     int
	Service string
	// Step is set if the fact is about a declared step.
	Step message.Step
	// Part is set if the fact is about an operation after checkout.
	Part   string
	Level  Level
	Time   time.Time
	Reason message.Reason
	Detail string
	Actor  string
}

// Events has a row for each fact that is not in Checkouts. An order's rows are together, since their keys begin with its id.
var Events = store.NewTable("audit_facts",
	store.Text("key", func(e *Event) *string { return &e.Key }),
	store.Text("order_id", func(e *Event) *string { return &e.OrderID }),
	store.Text("type", func(e *Event) *message.Type { return &e.Type }),
	store.Int("seq", func(e *Event) *int { return &e.Seq }),
	store.Text("service", func(e *Event) *string { return &e.Service }),
	store.Int("level", func(e *Event) *Level { return &e.Level }),
	store.Time("time", func(e *Event) *time.Time { return &e.Time }),
	store.Text("reason", func(e *Event) *message.Reason { return &e.Reason }).Optional(),
	store.Text("detail", func(e *Event) *string { return &e.Detail }).Optional(),
	store.Text("step", func(e *Event) *message.Step { return &e.Step }).Optional().AddedBy(2),
	store.Text("part", func(e *Event) *string { return &e.Part }).Optional().AddedBy(2),
	store.Text("actor", func(e *Event) *string { return &e.Actor }).Optional().AddedBy(2),
).RenamedBy(2, wholeTrail)

var byTime = Events.Index("time").Named(wholeTrail + "_by_time")

// Schema is the service's database.
var Schema = func() store.Schema {
	schema := engine.NewSchema("audit", Checkouts.Spec, Events.Spec, signIns.Spec)
	schema.Views = []store.View{trailView()}
	return schema
}()

// Service is the audit service.
type Service struct{ engine *engine.Engine }

// New binds the service to its engine.
func New(e *engine.Engine) *Service {
	e.Listen(saga.Facts(), record)
	e.OnErasure(engine.EraseRows(e, Events, func(event *Event, erasedAt time.Time) {
		event.Detail = message.ErasedDetail(event.Detail, event.Time, erasedAt)
	}))
	return &Service{engine: e}
}

// eventKey has the number before the type, so facts of one instant sort as they were published.
func eventKey(orderID string, seq int, name string) string {
	number := strconv.Itoa(seq)
	if len(number) == 1 {
		number = "0" + number
	}
	return store.Key(orderID, number, name)
}

func record(m *message.Message) *engine.Task {
	if m.Foreign() || m.Type == message.CancellationRefused { // The second only repeats ShipmentCancelRefused.
		return nil
	}
	key, milestone := eventKey(m.OrderID, m.Seq, m.Name()), milestoneOf(m)
	if m.Part != "" {
		key = store.Key(key, m.Part)
	}
	appendEvent := func(b *engine.Batch) {
		Events.Append(b.Rows, &Event{
			Key: key, OrderID: m.OrderID, Type: m.Type, Seq: m.Seq, Service: saga.Publisher(saga.KindOf(&m.Fact).Topic),
			Step: saga.StepNamed(m.Step).DeclaredName(), Part: m.Part,
			Level: levels[m.Type], Time: m.Time, Reason: m.Reason, Detail: m.Detail, Actor: m.Actor,
		})
	}
	if milestone < 0 {
		return &engine.Task{Decide: appendEvent}
	}
	return &engine.Task{
		Need: func(b *engine.Batch) {
			Checkouts.Need(b.Rows, m.OrderID)
			Events.Need(b.Rows, key)
		},
		Decide: func(b *engine.Batch) {
			checkout := Checkouts.Get(b.Rows, m.OrderID)
			if checkout == nil {
				checkout = &Checkout{OrderID: m.OrderID}
			}
			switch known := !checkout.Times[milestone].IsZero() || Events.Get(b.Rows, key) != nil; {
			case known:
			case checkout.hasRoomFor(m):
				checkout.Times[milestone] = m.Time
				Checkouts.Put(b.Rows, checkout)
			default:
				appendEvent(b)
			}
		},
	}
}
