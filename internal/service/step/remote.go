package step

import (
	"context"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// Remote is a step whose action and undo are calls to a provider.
type Remote struct {
	*engine.Engine
	step message.Step
	kind string
	jobs *engine.Jobs[Row]
}

// NewRemote binds a step to its engine.
func NewRemote(e *engine.Engine, step message.Step, table RemoteTable, provider Provider, limits engine.CallLimits) *Remote {
	s := &Remote{Engine: e, step: step, kind: provider.Kind}
	s.jobs = engine.NewJobs(e, engine.JobSpec[Row]{
		Table: table.Table, Due: table.due, Provider: provider, Limits: limits,
		Key:      func(r *Row) string { return r.OrderID },
		Schedule: func(r *Row) *engine.Schedule { return &r.Schedule },
		Request:  func(r *Row) call.Request { return r.request(step) },
		Apply:    s.apply,
	})
	e.Read(participant.Reads(step), s.handle)
	return s
}

func (s *Remote) handle(m *message.Message) *engine.Task {
	if !participant.Concerns(s.step, m) {
		return nil
	}
	return s.onRow(m.OrderID, func(b *engine.Batch, row *Row) {
		if s.decide(b, row, func(turn *participant.Turn) { turn.Receive(m) }) && m.Type == message.OrderRedriven {
			s.jobs.Hurry(b, row)
		}
	})
}

// WarnOfAnotherProvider logs it if the newest order went to another kind of provider: a flag may have been forgotten.
func (s *Remote) WarnOfAnotherProvider(ctx context.Context) {
	// An outage is reported by the work that meets it.
	newest, _ := s.jobs.Table.Page(ctx, s.Reader(), store.Query{Descending: true, Limit: 1})
	for _, row := range newest.Items {
		if row.Provider != "" && row.Provider != s.kind {
			s.Log.Warn("the kind of provider has changed; stop now if that is not meant", "was", row.Provider, "is", s.kind)
		}
	}
}

// Notice takes word from the provider that nobody asked for.
func (s *Remote) Notice(ctx context.Context, notice call.Notice) error {
	return s.Do(ctx, "take a provider's notice", s.onRow(notice.OrderID, func(b *engine.Batch, row *Row) {
		if notice.Key != "" {
			s.decide(b, row, func(turn *participant.Turn) { turn.Report(notice.Key, notice.Outcome) })
		}
		s.jobs.Hurry(b, row)
	}))
}

func (s *Remote) onRow(orderID string, decide func(*engine.Batch, *Row)) *engine.Task {
	return &engine.Task{
		Need:   func(b *engine.Batch) { s.jobs.Table.Need(b.Rows, orderID) },
		Decide: func(b *engine.Batch) { decide(b, Load(b, s.jobs.Table, orderID)) },
	}
}

// decide takes a turn on the row, and reports whether that changed it.
func (s *Remote) decide(b *engine.Batch, row *Row, play func(*participant.Turn)) bool {
	before, isNew := row.request(s.step), row.State == ""
	turn := participant.Begin(s.step, &row.Record, b.Now)
	play(turn)
	if !turn.Changed() {
		return false
	}
	if isNew && row.Purchase != nil {
		row.Amount, row.Provider = row.Purchase.Amount(), s.kind
	}
	b.Publish(turn.Messages()...)
	s.jobs.Follow(b, row, before)
	return true
}

func (s *Remote) apply(b *engine.Batch, row *Row, result engine.Result) {
	turn := participant.Begin(s.step, &row.Record, b.Now)
	turn.Report(result.Request.Key, result.Outcome)
	if result.Stalled {
		turn.Stall(result.Request.Key, result.Outcome.Detail)
	}
	b.Publish(turn.Messages()...)
}
