package step

import (
	"context"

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
}

// NewRemote binds a step to its table, and to the caller of a provider of the given kind.
func NewRemote(e *engine.Engine, step *saga.Step, table RemoteTable, caller *engine.Caller, kind string) *Remote {
	s := &Remote{engine: e, step: step, kind: kind}
	s.jobs = engine.NewJobs(caller, engine.JobSpec[Row]{
		Table: table, Lane: string(step.DeclaredName()), Key: (*Row).Key,
		Request: func(r *Row) call.Request { return r.request(step) },
		Apply: func(b *engine.Batch, row *Row, request call.Request, outcome call.Outcome) {
			s.decide(b, row, func(d *participant.Decision) { d.Report(request, outcome) })
		},
		Stall: func(b *engine.Batch, row *Row, cause string) bool {
			return s.decide(b, row, func(d *participant.Decision) { d.Stall(cause) })
		},
	})
	return s
}

// Serve is NewRemote for a service that runs just this step.
func Serve(e *engine.Engine, step *saga.Step, table RemoteTable, provider Provider, limits engine.CallLimits) *Remote {
	s := NewRemote(e, step, table, e.NewCaller(e.Name(), provider, limits), provider.Kind)
	e.Read(participant.Reads(step), s.Handle)
	return s
}

// Handle returns the task for a message, or nil if the message does not concern the step.
func (s *Remote) Handle(m *message.Message) *engine.Task {
	if !participant.Concerns(s.step, m) {
		return nil
	}
	return s.onRow(m.OrderID, m.Part, func(b *engine.Batch, row *Row) {
		changed := s.decideAndFollow(b, row, func(d *participant.Decision) {
			if err := d.Receive(m); err != nil {
				b.Reject(err)
			}
			if s.Absent != "" {
				d.Stall(s.Absent)
			}
		})
		if changed && m.Type == message.OrderRedriven {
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

// Notice takes word from the provider that nobody asked for.
func (s *Remote) Notice(ctx context.Context, notice call.Notice) error {
	return s.engine.Do(ctx, "take a provider's notice", s.onRow(notice.OrderID, "", func(b *engine.Batch, row *Row) {
		if row.Provider == s.kind {
			s.decideAndFollow(b, row, func(d *participant.Decision) { d.Notice(notice) })
		}
	}))
}

func (s *Remote) onRow(orderID, part string, decide func(*engine.Batch, *Row)) *engine.Task {
	key := rowKey(s.step.OperationID(orderID, part))
	return &engine.Task{
		Need:   func(b *engine.Batch) { s.jobs.Table.Need(b.Rows, key) },
		Decide: func(b *engine.Batch) { decide(b, Load(b, s.jobs.Table.Table, key)) },
	}
}

// decideAndFollow also stores the row, and follows its call, if the decision changed it.
func (s *Remote) decideAndFollow(b *engine.Batch, row *Row, event func(*participant.Decision)) bool {
	before := row.request(s.step)
	changed := s.decide(b, row, event)
	if changed {
		s.jobs.Follow(b, row, before)
	}
	return changed
}

// decide applies an event to the row, publishes what follows, and reports whether the row has changed.
func (s *Remote) decide(b *engine.Batch, row *Row, event func(*participant.Decision)) bool {
	isNew := row.State == ""
	decision := participant.Begin(s.step, &row.Record, b.Now)
	decision.Unsent, row.Step = row.Schedule.Unsent, s.step.DeclaredName()
	event(decision)
	if isNew && row.Purchase != nil {
		row.Amount, row.Provider = row.Purchase.Amount(), s.kind
	}
	messages := decision.Messages()
	for i := range messages {
		messages[i].Simulated = row.Provider == Simulated
	}
	b.Publish(messages...)
	return decision.Changed()
}
