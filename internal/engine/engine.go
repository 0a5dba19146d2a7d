// Package engine owns every transaction, acknowledgement and retry. A service gives it tables and
// pure decisions; it gives back batches, an outbox, durable calls and dead letters.
//
// Step, Receive, Relay and the methods of Caller and Feed each do one piece of work and return. Start drives
// them with goroutines; a simulator may drive them instead.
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

// DefaultMaxBatch is past the size at which a commit's cost per message stops mattering, and
// still takes only tens of milliseconds.
const DefaultMaxBatch = 1000

// Config is all that an engine takes from outside.
type Config struct {
	Schema store.Schema
	Store  store.Store
	// Bus is nil for an engine that is to Join others.
	Bus        bus.Bus
	Now        func() time.Time
	Log        *slog.Logger
	Currencies purchase.Currencies
	// Observer may be nil.
	Observer Observer
	// MaxBatch is DefaultMaxBatch if zero.
	MaxBatch int
	// Alone promises that no other process runs the service, so calls left by a dead one resume at once.
	Alone bool
	// DeclaredSteps says that the deployment has had steps of its own, and so has their topics.
	DeclaredSteps bool
	// StoreID and Takeover are those of the service's bus.Subscription. Set them before Work.
	StoreID  string
	Takeover bool
	// BackupAt, RestoredAt and JoinedAt are those of the database's deployment.Record. Set them before Start.
	BackupAt, RestoredAt, JoinedAt time.Time
	// Secret is the record's Mark, which is random and outlasts a restore. Set it before Start.
	Secret string
	// Fatal is told why the service can never work again in this process. It may be nil.
	Fatal func(error)
}

// Observer is told of work, for metrics and traces. A trace is a W3C traceparent.
type Observer interface {
	// Trace returns the trace that a request's context carries, or "".
	Trace(ctx context.Context) string
	// Task begins a span that ends when its task is committed, and returns the trace that goes on from it.
	Task(parent, service, name, orderID string) (trace string, end func())
	// Call surrounds a call to a provider. The parent is "" if there is no trace.
	Call(ctx context.Context, parent, service string, request call.Request) (context.Context, func(call.Outcome))
}

// Engine runs one service.
type Engine struct {
	Config
	// UpgradeMessage, if not nil, returns a message as this release would have written it. Set it before the engine is put to work.
	UpgradeMessage func(*message.Message) *message.Message
	reading        reading
	callers        []*Caller
	chores         []chore
	erasers        []Eraser
	// callsSuspended is set before Start, and not changed afterwards.
	callsSuspended bool
	// feed is the engine's own, and inbox its side of all feeds. Both are nil unless it is joined.
	feed  *Feed
	inbox *inbox
	// pauses is set by PauseUnderLoad.
	pauses bool
	// queue is set by Start. Until then Do commits on the caller's goroutine.
	queue     atomic.Pointer[queue]
	wakeRelay retry.Signal
	// relayLimit is the most rows of the next Relay, and belongs to whoever calls that.
	relayLimit int
	health     health
	skipped    atomic.Int64
}

// NewSchema adds the engine's own tables to a service's.
func NewSchema(service string, tables ...*store.Spec) store.Schema {
	own := []*store.Spec{Erasures.Spec, DeadLetters.Spec, Deployments.Spec, positions.Spec, Conversions.Spec, store.Outbox.Spec}
	return store.Schema{Service: service, Tables: slices.Concat(tables, own)}
}

// New returns an engine that does nothing until it is driven.
func New(config Config) *Engine {
	config.MaxBatch = cmp.Or(config.MaxBatch, DefaultMaxBatch)
	config.Log = config.Log.With("service", config.Schema.Service)
	return &Engine{Config: config, wakeRelay: retry.NewSignal(), relayLimit: relayRows}
}

// Name is the service's name.
func (e *Engine) Name() string { return e.Schema.Service }

// Reader reads what is committed now.
func (e *Engine) Reader() store.Reader { return store.Latest(e.Store) }

// Clock tells the time as stores keep it: in UTC, to the microsecond.
func Clock() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
