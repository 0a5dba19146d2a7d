package step

import (
	"context"
	"sync/atomic"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Remote runs a step whose action and undo are calls to a provider.
type Remote struct {
	engine *engine.Engine
	step   *saga.Step
	kind   string
	jobs   *engine.Jobs[Row]
	// Absent, if not empty, says why this process can make none of the step's calls. A row that needs one stalls at once.
	Absent string
	// Hooks must be set before the engine is put to work.
	Hooks Hooks
	// UnusableNotices counts the notices of the step's provider that this process could not use.
	UnusableNotices atomic.Int64
}

// Hooks is what a service adds to the participant's rules. Any of them may be nil.
type Hooks struct {
	// StepOf returns the step as it applies to a row now.
	StepOf func(*Row) *saga.Step
	// Complete adds to the call that a row waits on, or holds it back by returning the zero Request.
	Complete func(*Row, call.Request) call.Request
	// Need names the other rows that Start and Decided read.
	Need func(b *engine.Batch, orderID string)
	// Start fills in a row that is about to take its first message. An error makes that a dead letter.
	Start func(*engine.Batch, *Row, *message.Message) error
	// Decided runs after each event, and before the decision's messages are published.
	Decided func(*engine.Batch, *Row, *participant.Decision)
}

// NewRemote binds a step to its table, and to the caller of a provider of the given kind.
func NewRemote(e *engine.Engine, step *saga.Step, table RemoteTable, caller *engine.Caller, kind string) *Remote {
	s := &Remote{engine: e, step: step, kind: kind}
	s.jobs = engine.NewJobs(caller, engine.JobSpec[Row]{
		Table: table, Lane: string(step.DeclaredName()), Key: (*Row).Key, Request: s.request, Need: s.needOthers,
		Apply: func(b *engine.Batch, row *Row, request call.Request, outcome call.Outcome) {
			if wanted := s.request(row); wanted.Key == request.Key && wanted.Amount != request.Amount {
				return // It comes from a frozen worker, and is about a refund of nothing whose key has been used again.
			}
			s.decide(b, row, func(d *participant.Decision) { d.Report(request, outcome) })
		},
		Stall: func(b *engine.Batch, row *Row, cause string) bool {
			return s.decide(b, row, func(d *participant.Decision) { d.Stall(cause) })
		},
	})
	return s
}

func (s *Remote) stepOf(row *Row) *saga.Step {
	if s.Hooks.StepOf == nil {
		return s.step
	}
	return s.Hooks.StepOf(row)
}

func (s *Remote) request(row *Row) call.Request {
	request := row.Request(s.stepOf(row))
	if request.Key == "" {
		return request
	}
	if request.Provider = row.Provider; s.Hooks.Complete != nil {
		return s.Hooks.Complete(row, request)
	}
	return request
}

func (s *Remote) needOthers(b *engine.Batch, key string) {
	if s.Hooks.Need != nil {
		s.Hooks.Need(b, store.KeyHead(key))
	}
}

// Handle returns the task for a message, or nil if the message does not concern the step.
func (s *Remote) Handle(m *message.Message) *engine.Task {
	if !participant.Concerns(s.step, m) {
		return nil
	}
	return s.OnRow(m.OrderID, m.Part, func(b *engine.Batch, row *Row) {
		if row.State == "" && s.Hooks.Start != nil {
			if err := s.Hooks.Start(b, row, m); err != nil {
				b.Reject(err)
				return
			}
		}
		changed := s.Decide(b, row, func(d *participant.Decision) {
			if err := d.Receive(m); err != nil {
				b.Reject(err)
			}
			if s.Absent != "" {
				d.Stall(s.Absent)
			}
		})
		if changed && m.Redrive > 0 {
			s.jobs.Hurry(b, row)
		}
	})
}

// LastProvider returns the kind of provider that one of the newest orders went to, or "".
func (s *Remote) LastProvider(ctx context.Context) (string, error) {
	const enough = 100 // Tombstones went to none.
	table := s.jobs.Table
	rows, err := s.engine.Reader().Scan(ctx, table.Spec, store.Query{Descending: true, Limit: enough, Omit: "purchase"})
	for _, row := range rows {
		if kind := row[table.Position("provider")].Text; kind != "" {
			return kind, nil
		}
	}
	return "", err
}

// OnRow is a task on the row of an order and part. The row is blank if none is stored.
func (s *Remote) OnRow(orderID, part string, decide func(*engine.Batch, *Row)) *engine.Task {
	key := rowKey(s.step.OperationID(orderID, part))
	return &engine.Task{
		Need: func(b *engine.Batch) {
			s.jobs.Table.Need(b.Rows, key)
			s.needOthers(b, key)
		},
		Decide: func(b *engine.Batch) { decide(b, Load(b, s.jobs.Table.Table, key)) },
	}
}

// Decide applies an event to a row. If that changes the row, it is stored and its call is followed.
func (s *Remote) Decide(b *engine.Batch, row *Row, event func(*participant.Decision)) (changed bool) {
	before := s.request(row)
	if changed = s.decide(b, row, event); changed {
		s.jobs.Follow(b, row, before)
	}
	return changed
}

// Amend is Decide for a change to a stored row that lies outside the participant's rules.
func (s *Remote) Amend(b *engine.Batch, row *Row, change func()) {
	before := s.request(row)
	change()
	s.jobs.Follow(b, row, before)
}

// decide applies an event to the row, publishes what follows, and reports whether the row has changed.
func (s *Remote) decide(b *engine.Batch, row *Row, event func(*participant.Decision)) bool {
	isNew := row.State == "" && row.Purchase == nil
	decision := participant.Begin(s.stepOf(row), &row.Record, b.Now)
	decision.Unsent, row.Step = s.engine.NeverSent(&row.Schedule, row.Purchase), s.step.DeclaredName()
	event(decision)
	if isNew && row.Purchase != nil {
		row.Amount, row.Provider = row.Purchase.Amount(), s.kind
	}
	if s.Hooks.Decided != nil && row.State != "" {
		s.Hooks.Decided(b, row, decision)
	}
	messages := decision.Messages()
	for i := range messages {
		if messages[i].Simulated = row.Provider == Simulated; messages[i].Type == message.PaymentApproved {
			messages[i].Provider = row.Provider
		}
	}
	b.Publish(messages...)
	return decision.Changed()
}
