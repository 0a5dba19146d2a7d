// Package engine owns every transaction, acknowledgement and retry. A service supplies its tables and pure decision functions. The engine
// runs them in batches, and provides an outbox, provider calls that survive a crash, and dead letters.
//
// Step, Receive, Relay and the methods of Caller and Feed each do one piece of work and return. In production, Start and Running call them
// from goroutines. A simulator calls them itself.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/store"
)

// DefaultMaxBatch is the most tasks in one transaction. At this size the commit's cost per task is negligible, and a batch still takes only
// tens of milliseconds.
const DefaultMaxBatch = 1000

// Config holds an engine's dependencies and settings.
type Config struct {
	Schema store.Schema
	Store  store.Store
	// Bus is nil if the engine will be connected to the other engines of its process by Join.
	Bus        bus.Bus
	Now        func() time.Time
	Log        *slog.Logger
	Currencies purchase.Currencies
	// Observer collects metrics and traces. It may be nil.
	Observer Observer
	// MaxBatch is DefaultMaxBatch if zero.
	MaxBatch int
	// Alone promises that no other process runs the service. Calls that a crashed process had leased are then resumed at once, without
	// waiting for their leases to expire.
	Alone bool
	// DeclaredSteps is set if the shop has ever declared custom steps. The topics for those steps exist only then.
	DeclaredSteps bool
	// StoreID and Takeover are passed on in the service's bus.Subscription, which explains them. Set them before Work.
	StoreID  string
	Takeover bool
	// BackupAt, RestoredAt and JoinedAt are copied from the database's deployment.Record, which explains them. Set them before Start.
	BackupAt, RestoredAt, JoinedAt time.Time
	// Secret is the random Mark of the deployment.Record, which a restore keeps. Order ids are derived from it. Set it before Start.
	Secret string
	// Fatal is called when this process can never run the service again, as when a newer release has migrated the database. It may be nil.
	Fatal func(error)
}

// Observer is notified of tasks and provider calls, for metrics and tracing. Each trace string is a W3C traceparent.
type Observer interface {
	// Trace returns the trace that a request's context carries, or "".
	Trace(ctx context.Context) string
	// Task begins a span for a task. It returns the traceparent for work that the task causes, and a function to call after the commit.
	Task(parent, service, name, orderID string) (trace string, end func())
	// Call begins a span for a call to a provider, and returns a function that ends the span. The parent is "" if there is no trace.
	Call(ctx context.Context, parent, service string, request call.Request) (context.Context, func(call.Outcome))
}

// Engine runs one service.
type Engine struct {
	Config
	// UpgradeMessage, if not nil, converts each received message to the current format. Set it before the engine starts work.
	UpgradeMessage func(*message.Message) *message.Message
	reading        reading
	callers        []*Caller
	periodicJobs   []periodicJob
	erasers        []Eraser
	// callsSuspended keeps Work from making provider calls. It has no lock, as it is set only before Start.
	callsSuspended bool
	// feed serves this engine's outbox to the other engines, and inbox reads the feeds of all engines. Both are nil unless Join was called.
	feed  *Feed
	inbox *inbox
	// listens is set by Listen.
	listens bool
	// queue collects tasks for shared commits. It is nil before Start, and until then Do commits on the caller's goroutine.
	queue     atomic.Pointer[queue]
	wakeRelay retry.Signal
	// relayLimit is the most outbox rows that the next Relay publishes. It and relayPacer have no lock, as only Relay's goroutine uses them.
	relayLimit int
	relayPacer bus.Pacer
	health     health
	skipped    atomic.Int64
}

// NewSchema adds the engine's own tables to a service's.
func NewSchema(service string, tables ...*store.Spec) store.Schema {
	own := []*store.Spec{Erasures.Spec, DeadLetters.Spec, Deployments.Spec, positions.Spec, Conversions.Spec, store.Outbox.Spec}
	return store.Schema{Service: service, Tables: slices.Concat(tables, own)}
}

// New returns an engine without starting any goroutines. See Start.
func New(config Config) *Engine {
	config.MaxBatch = cmp.Or(config.MaxBatch, DefaultMaxBatch)
	config.Log = config.Log.With("service", config.Schema.Service)
	return &Engine{Config: config, wakeRelay: retry.NewSignal(), relayLimit: relayRows}
}

// Name is the service's name.
func (e *Engine) Name() string { return e.Schema.Service }

// Reader returns a reader of the latest committed rows, outside any transaction.
func (e *Engine) Reader() store.Reader { return store.Latest(e.Store) }

// Clock tells the time as stores keep it: in UTC, to the microsecond.
func Clock() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
