package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
	"ordersaga/internal/store/memory"
)

// account is a row to convert.
type account struct {
	ID     string
	Visits int
}

var (
	accounts = store.NewTable("accounts",
		store.Text("id", func(a *account) *string { return &a.ID }),
		store.Int("visits", func(a *account) *int { return &a.Visits }).Fixed(),
	)
	accountsSchema = engine.NewSchema("bank", accounts.Spec)
)

const accountCount = 70

func newAccounts(t *testing.T) store.Store {
	database, change := memory.New(accountsSchema), store.Change{Table: accounts.Spec}
	for i := range accountCount {
		change.Inserts = append(change.Inserts, store.Row{{Text: fmt.Sprintf("%02d", i)}, {}})
	}
	if err := database.Update(t.Context(), func(tx store.Tx) error { return tx.Write(t.Context(), []store.Change{change}) }); err != nil {
		t.Fatal(err)
	}
	return database
}

// interceptedStore counts transactions, and lets a test step in at one of the writing ones.
type interceptedStore struct {
	store.Store
	updates int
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

// convertAccounts adds a visit to every account, in pages of nine. The ninth commit finds no rows, and finishes.
func convertAccounts(ctx context.Context, database store.Store) error {
	e := engine.New(engine.Config{Schema: accountsSchema, Store: database, Now: engine.Clock, Log: slog.New(slog.DiscardHandler), MaxBatch: 9})
	return engine.Convert(ctx, e, "visits", accounts.Spec, func(_ context.Context, page *engine.Conversion) error {
		decoded, err := accounts.Decode(page.Rows)
		for _, a := range decoded {
			a.Visits++
			engine.Update(page, accounts, a)
		}
		return err
	})
}

func TestAConversionChangesEachRowOnceWhateverInterruptsIt(t *testing.T) {
	errKilled := errors.New("killed")
	for name, interrupt := range map[string]func(database store.Store, update func() error) error{
		"a kill before a commit": func(store.Store, func() error) error { return errKilled },
		"a kill after a commit":  func(_ store.Store, update func() error) error { return errors.Join(update(), errKilled) },
		"another instance": func(database store.Store, update func() error) error {
			return errors.Join(convertAccounts(t.Context(), database), update())
		},
	} {
		for commit := 1; commit <= 9; commit++ {
			database := newAccounts(t)
			interrupted := &interceptedStore{Store: database, at: commit, intercept: func(update func() error) error { return interrupt(database, update) }}
			if err := convertAccounts(t.Context(), interrupted); errors.Is(err, errKilled) == (name == "another instance") {
				t.Fatalf("%s at commit %d gave %v", name, commit, err)
			}
			if err := convertAccounts(t.Context(), database); err != nil {
				t.Fatal(err)
			}
			once := []store.Condition{{Column: "visits", Operator: store.Equal, Value: store.Value{Int: 1}}}
			if count, err := accounts.Count(t.Context(), store.Latest(database), store.Query{Where: once}); count != accountCount {
				t.Errorf("after %s at commit %d, %d accounts were converted once (error: %v)", name, commit, count, err)
			}
		}
	}
}
