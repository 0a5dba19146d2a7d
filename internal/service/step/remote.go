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
		Table: table, Provider: provider, Limits: limits,
		Key:     func(r *Row) string { return r.OrderID },
		Request: func(r *Row) call.Request { return r.request(step) },
		Apply: func(b *engine.Batch, row *Row, request call.Request, outcome call.Outcome) {
			s.play(b, row, func(turn *participant.Turn) { turn.Report(request, outcome) })
		},
		Stall: func(b *engine.Batch, row *Row, cause string) bool {
			return s.play(b, row, func(turn *participant.Turn) { turn.Stall(cause) })
		},
	})
	e.Read(participant.Reads(step), s.handle)
	return s
}

func (s *Remote) handle(m *message.Message) *engine.Task {
	if !participant.Concerns(s.step, m) {
		return nil
	}
	return s.onRow(m.OrderID, func(b *engine.Batch, row *Row) {
		changed := s.decide(b, row, func(turn *participant.Turn) {
			if err := turn.Receive(m); err != nil {
				b.Reject(err)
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
	rows, err := s.Reader().Scan(ctx, table.Spec, store.Query{Descending: true, Limit: enough, Omit: "purchase"})
	for _, row := range rows {
		if kind := row[table.Position("provider")].Text; kind != "" {
			return kind, nil
		}
	}
	return "", err
}

// Notice takes word from the provider that nobody asked for.
func (s *Remote) Notice(ctx context.Context, notice call.Notice) error {
	return s.Do(ctx, "take a provider's notice", s.onRow(notice.OrderID, func(b *engine.Batch, row *Row) {
		if row.Provider == s.kind {
			s.decide(b, row, func(turn *participant.Turn) { turn.Notice(notice) })
		}
	}))
}

func (s *Remote) onRow(orderID string, decide func(*engine.Batch, *Row)) *engine.Task {
	return &engine.Task{
		Need:   func(b *engine.Batch) { s.jobs.Table.Need(b.Rows, orderID) },
		Decide: func(b *engine.Batch) { decide(b, Load(b, s.jobs.Table.Table, orderID)) },
	}
}

// decide plays a turn, and stores the row and follows its call if that changed it.
func (s *Remote) decide(b *engine.Batch, row *Row, move func(*participant.Turn)) bool {
	before := row.request(s.step)
	changed := s.play(b, row, move)
	if changed {
		s.jobs.Follow(b, row, before)
	}
	return changed
}

// play takes a turn on the row, publishes what follows, and reports whether the row has changed.
func (s *Remote) play(b *engine.Batch, row *Row, move func(*participant.Turn)) bool {
	isNew := row.State == ""
	turn := participant.Begin(s.step, &row.Record, b.Now)
	turn.Unsent = row.Schedule.Unsent
	if move(turn); isNew && row.Purchase != nil {
		row.Amount, row.Provider = row.Purchase.Amount(), s.kind
	}
	messages := turn.Messages()
	for i := range messages {
		messages[i].Simulated = row.Provider == Simulated
	}
	b.Publish(messages...)
	return turn.Changed()
}
