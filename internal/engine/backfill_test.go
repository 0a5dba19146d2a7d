package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
	"ordersaga/internal/store/memory"
)

// account is a row to backfill. A visit changes its fixed Label, and adds one to the total of its Group.
type account struct {
	ID, Group, Label string
	Visits           int
}

type groupTotal struct {
	Group  string
	Visits int
}

var (
	accounts = store.NewTable("accounts",
		store.Text("id", func(a *account) *string { return &a.ID }),
		store.Text("group", func(a *account) *string { return &a.Group }),
		store.Text("label", func(a *account) *string { return &a.Label }).Fixed(),
		store.Int("visits", func(a *account) *int { return &a.Visits }),
	)
	accountsByGroup = accounts.Index("group")
	groupTotals     = store.NewTable("group_totals",
		store.Text("group", func(g *groupTotal) *string { return &g.Group }),
		store.Int("visits", func(g *groupTotal) *int { return &g.Visits }),
	)
	accountsSchema = engine.NewSchema("bank", accounts.Spec, groupTotals.Spec, engine.Backfills.Spec)
)

// labelOldAccounts picks the group "old", in batches of ten.
var labelOldAccounts = engine.BackfillSpec[account]{
	Name: "labels", Table: accounts,
	Query: store.Query{Index: accountsByGroup, Where: []store.Condition{store.TextIs("group", store.Equal, "old")}, Limit: 10},
	Need:  func(b *engine.Batch, a *account) { groupTotals.Need(b.Rows, a.Group) },
	Visit: func(b *engine.Batch, a *account) {
		a.Label, a.Visits = "filled", a.Visits+1
		accounts.Rewrite(b.Rows, a)
		total := groupTotal{Group: a.Group, Visits: 1}
		if before := groupTotals.Get(b.Rows, a.Group); before != nil {
			total.Visits += before.Visits
		}
		groupTotals.Put(b.Rows, &total)
	},
}

// oldAccounts is how many of newAccounts match labelOldAccounts. They take four batches.
const oldAccounts = 35

// newAccounts returns a database in which every other account is old, starting with 00.
func newAccounts(t *testing.T) store.Store {
	database := memory.New(accountsSchema)
	changeAccounts(t, database, nil, func(b *engine.Batch) {
		for i := range 2 * oldAccounts {
			accounts.Put(b.Rows, &account{ID: fmt.Sprintf("%02d", i), Group: []string{"old", "new"}[i%2]})
		}
	})
	return database
}

func accountsEngine(database store.Store) *engine.Engine {
	return engine.New(engine.Config{Schema: accountsSchema, Store: database, Now: engine.Clock, Log: slog.New(slog.DiscardHandler)})
}

func changeAccounts(t *testing.T, database store.Store, need, decide func(*engine.Batch)) {
	t.Helper()
	if err := accountsEngine(database).Do(t.Context(), "change accounts", &engine.Task{Need: need, Decide: decide}); err != nil {
		t.Fatal(err)
	}
}

func backfillAccounts(t *testing.T, database store.Store) {
	t.Helper()
	if err := engine.Backfill(t.Context(), accountsEngine(database), labelOldAccounts); err != nil {
		t.Fatal(err)
	}
}

// checkVisited checks that so many old accounts were visited, each once, and no other account was.
func checkVisited(t *testing.T, database store.Store, want int) {
	t.Helper()
	visited := 0
	for a, err := range accounts.All(t.Context(), store.Latest(database), store.Query{}) {
		switch {
		case err != nil:
			t.Fatal(err)
		case *a == account{ID: a.ID, Group: "old", Label: "filled", Visits: 1}:
			visited++
		case *a != account{ID: a.ID, Group: a.Group}:
			t.Errorf("the account is %+v", a)
		}
	}
	totals, err := groupTotals.Find(t.Context(), store.Latest(database), "old", "new")
	if err != nil || len(totals) != 1 {
		t.Fatalf("there are %d totals: %v", len(totals), err)
	}
	if visited != want || totals[0].Visits != want {
		t.Errorf("%d accounts were visited and their total is %d, not %d", visited, totals[0].Visits, want)
	}
}

// interceptedStore counts transactions, and lets a test step in at one of the writing ones.
type interceptedStore struct {
	store.Store
	reads, updates int
	// intercept is called instead of the Update whose number, counted from 1, is at.
	at        int
	intercept func(update func() error) error
}

func (s *interceptedStore) Update(ctx context.Context, work func(store.Tx) error) error {
	update := func() error { return s.Store.Update(ctx, work) }
	s.updates++
	if s.updates == s.at {
		return s.intercept(update)
	}
	return update()
}

func (s *interceptedStore) View(ctx context.Context, work func(store.Reader) error) error {
	s.reads++
	return s.Store.View(ctx, work)
}

func (s *interceptedStore) Report(ctx context.Context, work func(store.Reader) error) error {
	return s.View(ctx, work)
}

func TestABackfillVisitsEachMatchingRowOnceAndThenCostsOneRead(t *testing.T) {
	first := &interceptedStore{Store: newAccounts(t)}
	backfillAccounts(t, first)
	again := &interceptedStore{Store: first.Store}
	backfillAccounts(t, again)
	if first.updates != 4 || again.updates != 0 || again.reads != 1 {
		t.Errorf("the first run made %d commits, and the second %d commits and %d reads", first.updates, again.updates, again.reads)
	}
	checkVisited(t, first.Store, oldAccounts)
}

func TestABackfillResumesAfterACrash(t *testing.T) {
	crash := errors.New("crash")
	for name, c := range map[string]struct {
		intercept func(update func() error) error
		visited   int
	}{
		"before its second commit": {func(func() error) error { return crash }, 10},
		"after its second commit":  {func(update func() error) error { return errors.Join(update(), crash) }, 20},
	} {
		t.Run(name, func(t *testing.T) {
			database := newAccounts(t)
			crashing := accountsEngine(&interceptedStore{Store: database, at: 2, intercept: c.intercept})
			if err := engine.Backfill(t.Context(), crashing, labelOldAccounts); !errors.Is(err, crash) {
				t.Fatalf("got %v", err)
			}
			checkVisited(t, database, c.visited)
			backfillAccounts(t, database)
			checkVisited(t, database, oldAccounts)
		})
	}
}

func TestABackfillDoesNotRepeatABatchThatAnotherInstanceHasJustCommitted(t *testing.T) {
	for batch := 1; batch <= 4; batch++ {
		database := newAccounts(t)
		backfillAccounts(t, &interceptedStore{Store: database, at: batch, intercept: func(update func() error) error {
			// The other instance commits one batch, and dies if there is a second.
			other := &interceptedStore{Store: database, at: 2, intercept: func(func() error) error { return errors.New("crash") }}
			_ = engine.Backfill(t.Context(), accountsEngine(other), labelOldAccounts)
			return update()
		}})
		checkVisited(t, database, oldAccounts)
	}
}

func TestStartedInstancesShareABackfill(t *testing.T) {
	database := newAccounts(t)
	var instances errgroup.Group
	for range 3 {
		instances.Go(func() error {
			e := accountsEngine(database)
			running := e.Start(t.Context())
			defer running.Wait()
			defer running.Halt()
			return engine.Backfill(t.Context(), e, labelOldAccounts)
		})
	}
	if err := instances.Wait(); err != nil {
		t.Fatal(err)
	}
	checkVisited(t, database, oldAccounts)
}

func TestABackfillPassesOverARowDeletedAfterItsBatchWasChosen(t *testing.T) {
	database := newAccounts(t)
	backfillAccounts(t, &interceptedStore{Store: database, at: 1, intercept: func(update func() error) error {
		changeAccounts(t, database,
			func(b *engine.Batch) { accounts.Need(b.Rows, "02") }, func(b *engine.Batch) { accounts.Delete(b.Rows, "02") })
		return update()
	}})
	checkVisited(t, database, oldAccounts-1)
}

func TestABackfillStopsAtARejectedRowAndKeepsTheBatchesBeforeIt(t *testing.T) {
	database, spec := newAccounts(t), labelOldAccounts
	spec.Visit = func(b *engine.Batch, a *account) {
		labelOldAccounts.Visit(b, a)
		if a.ID == "24" {
			b.Reject(errors.New("account 24 makes no sense"))
		}
	}
	err := engine.Backfill(t.Context(), accountsEngine(database), spec)
	if !errors.Is(err, engine.ErrPoison) || !strings.Contains(err.Error(), "account 24") {
		t.Errorf("got %v", err)
	}
	checkVisited(t, database, 10)
}

func TestABackfillLogsItsProgressUnlessItFindsNoRow(t *testing.T) {
	logOf := func(database store.Store) string {
		var log strings.Builder
		now := time.Unix(1e9, 0)
		e := engine.New(engine.Config{
			Schema: accountsSchema, Store: database, Log: slog.New(slog.NewTextHandler(&log, nil)),
			Now: func() time.Time { now = now.Add(time.Minute); return now },
		})
		if err := engine.Backfill(t.Context(), e, labelOldAccounts); err != nil {
			t.Fatal(err)
		}
		return log.String()
	}
	log := logOf(newAccounts(t))
	for _, want := range []string{`under way" service=bank backfill=labels rows=20`, `finished" service=bank backfill=labels rows=35`} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	if log := logOf(memory.New(accountsSchema)); log != "" {
		t.Errorf("a new database logged:\n%s", log)
	}
}
