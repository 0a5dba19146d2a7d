package engine

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/store"
)

// JobTable is a table whose rows hold a call.Schedule. The wish for a call and its job are then one
// write, and can never disagree.
type JobTable[R any] struct {
	*store.Table[R]
	schedule            func(*R) *call.Schedule
	byDue, byUnknownAge *store.Index
}

// NewJobTable describes a table with the given fields, then a schedule's, then the trailing ones.
func NewJobTable[R any](name string, schedule func(*R) *call.Schedule, fields, trailing []store.Field[R]) JobTable[R] {
	return newJobTable(name, schedule, fields, trailing, "due_at")
}

// Lane is one queue of calls in a table that several providers share.
type Lane struct {
	Name string
	// Polls marks the provider's second queue, of operations that it is known to be working on. See call.PollBudget.
	Polls bool
}

func (l Lane) String() string {
	if l.Polls {
		return l.Name + " (pending)"
	}
	return l.Name
}

// NewLanedJobTable is NewJobTable for rows that wait on different providers. Each finds its due calls without
// reading past those of the others.
func NewLanedJobTable[R any](
	name string, schedule func(*R) *call.Schedule, lane func(*R) Lane, fields, trailing []store.Field[R],
) JobTable[R] {
	laneWhileWaiting := func(r *R) string {
		switch s := schedule(r); {
		case s.DueAt.IsZero():
			return ""
		case !s.UnknownSince.IsZero():
			// A failed poll is repeated like any failed call. Behind the other polls it could wait for hours, with its order flagged.
			return lane(r).Name
		}
		return lane(r).String()
	}
	column := store.Derived(laneWhileWaiting, store.Text("lane", store.Itself[string]).Optional())
	return newJobTable(name, schedule, append(slices.Clone(fields), column), trailing, "lane", "due_at")
}

func newJobTable[R any](name string, schedule func(*R) *call.Schedule, fields, trailing []store.Field[R], dueIndex ...string) JobTable[R] {
	table := store.NewTable(name, slices.Concat(fields, []store.Field[R]{
		store.Time("due_at", func(r *R) *time.Time { return &schedule(r).DueAt }),
		store.Flag("leased", func(r *R) *bool { return &schedule(r).Leased }),
		store.Int("tries", func(r *R) *int { return &schedule(r).Attempts }),
		store.Time("unknown_since", func(r *R) *time.Time { return &schedule(r).UnknownSince }),
		store.Text("traceparent", func(r *R) *string { return &schedule(r).Trace }).Optional(),
		store.Flag("unsent", func(r *R) *bool { return &schedule(r).Unsent }).AddedBy(2),
		store.Text("last_error", func(r *R) *string { return &schedule(r).LastError }).Optional().AddedBy(2),
	}, trailing)...)
	return JobTable[R]{
		Table: table, schedule: schedule, byDue: table.Index(dueIndex...), byUnknownAge: table.Index("unknown_since").AddedBy(2),
	}
}

// Waiting is the query of the rows that wait on a call. Within a lane, the one that is due first comes first.
func (t JobTable[R]) Waiting() store.Query { return store.Query{Index: t.byDue} }

// dueBefore is the query of a lane's calls that are due before a time. The lane is zero if the table has none.
func (t JobTable[R]) dueBefore(lane Lane, before time.Time) store.Query {
	query := store.Query{Index: t.byDue, Omit: "purchase"}
	if lane.Name != "" {
		query.Where = append(query.Where, store.TextIs("lane", store.Equal, lane.String()))
	}
	query.Where = append(query.Where, store.TimeIs("due_at", store.Below, before))
	return query
}
