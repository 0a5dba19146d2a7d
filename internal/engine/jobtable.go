package engine

import (
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/store"
)

// JobTable is a table whose rows each hold a call.Schedule. A business change and the job for its provider call are then a single write, so
// neither can be stored without the other.
type JobTable[R any] struct {
	*store.Table[R]
	schedule            func(*R) *call.Schedule
	byDue, byUnknownAge *store.Index
}

// NewJobTable describes a table whose columns are, in order: fields, the columns of the schedule, and trailing.
func NewJobTable[R any](name string, schedule func(*R) *call.Schedule, fields, trailing []store.Field[R]) JobTable[R] {
	return newJobTable(name, schedule, fields, trailing, "due_at")
}

// Lane is one queue of calls in a table that several providers share.
type Lane struct {
	Name string
	// Polls selects the provider's second queue, whose calls ask about operations that it has reported as pending. See call.PollBudget.
	Polls bool
}

func (l Lane) String() string {
	if l.Polls {
		return l.Name + " (pending)"
	}
	return l.Name
}

// NewLanedJobTable is NewJobTable for a table that several providers share. Its index begins with the lane, so each provider finds its due
// calls without scanning the calls of other providers.
func NewLanedJobTable[R any](
	name string, schedule func(*R) *call.Schedule, lane func(*R) Lane, fields, trailing []store.Field[R],
) JobTable[R] {
	laneWhileWaiting := func(r *R) string {
		switch s := schedule(r); {
		case s.DueAt.IsZero():
			return ""
		case !s.UnknownSince.IsZero():
			// A poll that failed moves to the ordinary lane. In the rate-limited lane of polls its retry could wait for hours, while its
			// order stays flagged as stalled.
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

// Waiting returns a query for all rows that need a call. Within a lane, the rows are ordered by due time.
func (t JobTable[R]) Waiting() store.Query { return store.Query{Index: t.byDue} }

// dueBefore returns a query for a lane's calls that are due before a time. Pass the zero Lane for a table without lanes.
func (t JobTable[R]) dueBefore(lane Lane, before time.Time) store.Query {
	query := store.Query{Index: t.byDue, Omit: "purchase"}
	if lane.Name != "" {
		query.Where = append(query.Where, store.TextIs("lane", store.Equal, lane.String()))
	}
	query.Where = append(query.Where, store.TimeIs("due_at", store.Below, before))
	return query
}
