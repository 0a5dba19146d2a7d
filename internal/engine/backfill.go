package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/store"
)

// backfillLogEvery keeps a short backfill to one line of log, and shows that a long one is moving.
const backfillLogEvery = 10 * time.Second

// Checkpoint is how far a backfill has come.
type Checkpoint struct {
	Name string
	// After is the position of the last row of the last batch. It is nil before the first batch and after the final one.
	After store.Cursor
	// Visited counts the rows of all batches so far.
	Visited int
	// FinishedAt is zero while rows may remain.
	FinishedAt time.Time
}

func (c Checkpoint) finished() bool { return !c.FinishedAt.IsZero() }

// Backfills holds the checkpoints. A service that runs a Backfill lists it among its tables.
var Backfills = store.NewTable("backfills",
	store.Text("name", func(c *Checkpoint) *string { return &c.Name }),
	store.JSON("after", func(c *Checkpoint) *store.Cursor { return &c.After }),
	store.Int("visited", func(c *Checkpoint) *int { return &c.Visited }),
	store.Time("finished_at", func(c *Checkpoint) *time.Time { return &c.FinishedAt }),
).AddedBy(2)

// BackfillSpec describes a pass over the existing rows of a table, made once in the life of a database.
//
// The service may be at work meanwhile, and must itself do for new and changed rows what the backfill does for old ones:
// a row that is written behind the checkpoint is not visited, and one written ahead of it is.
type BackfillSpec[R any] struct {
	// Name is the checkpoint's key. Give a backfill a new name if its Table or Query changes.
	Name  string
	Table *store.Table[R]
	// Query picks the rows and their order. Its Limit is the most rows in a batch, or the engine's MaxBatch if zero.
	// In key order no row is visited twice. In the order of an index, a row whose indexed columns change may be.
	Query store.Query
	// Need names the other rows that Visit reads, as Task.Need does. It may be nil.
	Need func(b *Batch, row *R)
	// Visit is given each row, locked, and may write to any table, as Task.Decide does. The row matched Query when
	// its batch was chosen, and may have changed since.
	Visit func(b *Batch, row *R)
}

// Backfill visits the rows that the spec picks, and returns once all are done. Each batch is committed together with
// the checkpoint, so after an error or a crash the next call goes on where this one stopped, and instances that run it
// at the same time never repeat a batch. Once it has finished, a call costs one look-up by key.
//
// It skips nothing: a row that cannot be decoded, or that Visit rejects, stops it with ErrPoison.
func Backfill[R any](ctx context.Context, e *Engine, spec BackfillSpec[R]) error {
	if err := spec.run(ctx, e); err != nil {
		return fmt.Errorf("backfill %q of %s: %w", spec.Name, e.Name(), err)
	}
	return nil
}

func (s BackfillSpec[R]) run(ctx context.Context, e *Engine) error {
	if !slices.Contains(e.Schema.Tables, Backfills.Spec) {
		return fmt.Errorf("the schema lacks the table %s", Backfills.Name)
	}
	stored, err := Backfills.Find(ctx, e.Reader(), s.Name)
	if err != nil {
		return err
	}
	checkpoint := Checkpoint{Name: s.Name}
	if len(stored) > 0 {
		checkpoint = *stored[0]
	}
	for loggedAt := e.Now(); !checkpoint.finished(); {
		if checkpoint, err = s.runBatch(ctx, e, checkpoint); err != nil {
			return err
		}
		switch {
		case checkpoint.finished() && checkpoint.Visited > 0:
			e.Log.Info("a backfill has finished", "backfill", s.Name, "rows", checkpoint.Visited)
		case !checkpoint.finished() && e.Now().Sub(loggedAt) >= backfillLogEvery:
			e.Log.Info("a backfill is under way", "backfill", s.Name, "rows", checkpoint.Visited)
			loggedAt = e.Now()
		}
	}
	return nil
}

// runBatch visits the rows that follow a checkpoint, and returns the checkpoint that is then stored.
func (s BackfillSpec[R]) runBatch(ctx context.Context, e *Engine, from Checkpoint) (Checkpoint, error) {
	// A transaction can only lock rows by key, so the keys are found first. That may filter a long range, and holds no lock.
	query := s.Query
	query.After, query.Limit = from.After, cmp.Or(query.Limit, e.MaxBatch)
	keys, next, err := s.Table.PageKeys(ctx, store.Reporting(e.Store), query)
	if err != nil {
		return Checkpoint{}, err
	}
	need := func(b *Batch) {
		Backfills.Need(b.Rows, s.Name)
		for _, key := range keys {
			if !s.Table.Need(b.Rows, key) || s.Need == nil {
				continue
			}
			if row := s.Table.Get(b.Rows, key); row != nil {
				s.Need(b, row)
			}
		}
	}
	return Ask(ctx, e, "backfill a batch", need, func(b *Batch) (Checkpoint, error) {
		checkpoint := cmp.Or(Backfills.Get(b.Rows, s.Name), &Checkpoint{Name: s.Name})
		if doneByAnotherInstance := checkpoint.finished() || !slices.Equal(checkpoint.After, from.After); doneByAnotherInstance {
			return *checkpoint, nil
		}
		for _, key := range keys {
			if row := s.Table.Get(b.Rows, key); row != nil {
				s.Visit(b, row)
				checkpoint.Visited++
			}
		}
		checkpoint.After = next
		if next == nil {
			checkpoint.FinishedAt = b.Now
		}
		Backfills.Put(b.Rows, checkpoint)
		return *checkpoint, nil
	})
}
