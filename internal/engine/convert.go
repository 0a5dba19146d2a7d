package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/store"
)

// conversionLogEvery is how often a running conversion logs its progress. A conversion that ends sooner logs nothing.
const conversionLogEvery = 10 * time.Second

// Checkpoint records the progress of a conversion, so that it can resume after a crash.
type Checkpoint struct {
	Name string
	// After is the position of the last row that has been converted. It is nil before the first page and after the last.
	After store.Cursor
	// Visited counts the rows that the conversion has read so far.
	Visited int
	// FinishedAt is zero while rows may remain.
	FinishedAt time.Time
}

func (c Checkpoint) finished() bool { return !c.FinishedAt.IsZero() }

// NewCheckpointTable describes a table of checkpoints.
func NewCheckpointTable(name string) *store.Table[Checkpoint] {
	return store.NewTable(name,
		store.Text("name", func(c *Checkpoint) *string { return &c.Name }),
		store.JSON("after", func(c *Checkpoint) *store.Cursor { return &c.After }),
		store.Int("visited", func(c *Checkpoint) *int { return &c.Visited }),
		store.Time("finished_at", func(c *Checkpoint) *time.Time { return &c.FinishedAt }),
	)
}

// Conversions has a checkpoint for each conversion that a database has begun.
var Conversions = NewCheckpointTable("conversions").AddedBy(3)

// Conversion is one page of stored rows that are being converted to the current format. It collects the writes for that page.
type Conversion struct {
	// Rows are not decoded, because the current description of the table may not fit their format. There is at least one row.
	Rows []store.Row
	// Reader lets the conversion look up rows in other tables.
	Reader store.Reader
	Now    time.Time

	engine  *Engine
	changes map[*store.Spec]*store.Change
	batch   Batch
	err     error
}

func (c *Conversion) change(table *store.Spec) *store.Change {
	if c.changes[table] == nil {
		c.changes[table] = &store.Change{Table: table}
	}
	return c.changes[table]
}

// Replace stores every column of a converted row.
func (c *Conversion) Replace(table *store.Spec, row store.Row) {
	change := c.change(table)
	change.Rewrites = append(change.Rewrites, row)
}

// Update encodes a value and stores it as Replace does.
func Update[R any](c *Conversion, table *store.Table[R], value *R) {
	row, err := table.Encode(value)
	c.err = cmp.Or(c.err, err)
	c.Replace(table.Spec, row)
}

// Append stores a new row, unless its key is taken.
func Append[R any](c *Conversion, table *store.Table[R], value *R) {
	row, err := table.Encode(value)
	change := c.change(table.Spec)
	change.Appends, c.err = append(change.Appends, row), cmp.Or(c.err, err)
}

// Delete removes a row.
func (c *Conversion) Delete(table *store.Spec, key string) {
	change := c.change(table)
	change.Deletes = append(change.Deletes, key)
}

// Publish puts messages in the outbox, in the commit that stores the page.
func (c *Conversion) Publish(messages ...message.Message) { c.batch.Publish(messages...) }

// Skip logs a damaged row that is left unconverted, so that one bad row does not stop the service from starting. Reconciliation will fail
// on that row.
func (c *Conversion) Skip(cause error) {
	c.engine.Log.Error("a damaged row was not upgraded", "error", cause)
}

// Convert passes all rows of a table to convert, a page at a time. A conversion of a given name runs only once for each database, and must
// finish before the service starts work.
//
// Each page is committed together with a checkpoint. So a conversion resumes after a crash, and instances that run it at the same time
// never convert a page twice.
func Convert(ctx context.Context, e *Engine, name string, table *store.Spec, convert func(context.Context, *Conversion) error) error {
	for loggedAt := e.Now(); ; {
		stored, err := Conversions.Find(ctx, e.Reader(), name)
		checkpoint := Checkpoint{Name: name}
		if len(stored) > 0 {
			checkpoint = *stored[0]
		}
		if err == nil && !checkpoint.finished() {
			err = e.convertPage(ctx, checkpoint, table, convert)
		}
		switch {
		case err != nil && !errors.Is(err, store.ErrConflict):
			return fmt.Errorf("upgrading the %s of %s: %w", table.Name, e.Name(), err)
		case checkpoint.finished():
			return nil
		case e.Now().Sub(loggedAt) >= conversionLogEvery:
			e.Log.Info("the stored rows are being upgraded", "table", table.Name, "rows", checkpoint.Visited)
			loggedAt = e.Now()
		}
	}
}

// convertPage returns store.ErrConflict if another instance has converted the page meanwhile.
func (e *Engine) convertPage(ctx context.Context, from Checkpoint, table *store.Spec, convert func(context.Context, *Conversion) error) error {
	rows, err := e.Reader().Scan(ctx, table, store.Query{After: from.After, Limit: e.MaxBatch, MaxBytes: store.PageBytes})
	if err != nil {
		return err
	}
	page := &Conversion{Rows: rows, Reader: e.Reader(), Now: e.Now(), engine: e, changes: map[*store.Spec]*store.Change{}}
	next := Checkpoint{Name: from.Name, Visited: from.Visited + len(rows), FinishedAt: page.Now}
	if len(rows) > 0 {
		next.After, next.FinishedAt = table.CursorAt(nil, rows[len(rows)-1]), time.Time{}
		// Convert the page before the transaction begins, to keep the transaction short. Keep any error for later: if another instance has
		// converted this page meanwhile, convert may have failed on rows in the new format, and the result must be ErrConflict.
		err := convert(ctx, page)
		page.err = cmp.Or(err, page.err)
	}
	return e.Store.Update(ctx, func(tx store.Tx) error {
		locked, err := tx.Lock(ctx, Conversions.Spec, []string{from.Name})
		stored, decodeErr := Conversions.Decode(locked)
		if err := cmp.Or(err, decodeErr); err != nil {
			return err
		}
		if len(stored) > 0 && (stored[0].finished() || !slices.Equal(stored[0].After, from.After)) {
			return store.ErrConflict
		}
		changes, err := page.finish(&next, len(stored) == 0)
		if err != nil {
			return err
		}
		return tx.Write(ctx, changes)
	})
}

// finish returns the page's writes, with its checkpoint and its messages.
func (c *Conversion) finish(next *Checkpoint, isFirst bool) (changes []store.Change, _ error) {
	checkpoint, err := Conversions.Encode(next)
	if isFirst {
		c.change(Conversions.Spec).Inserts = []store.Row{checkpoint}
	} else {
		c.change(Conversions.Spec).Updates = []store.Row{checkpoint}
	}
	messages, outboxErr := c.batch.outbox.rows(c.Now)
	if len(messages) > 0 {
		c.change(store.Outbox.Spec).Inserts = messages
	}
	for _, table := range c.engine.Schema.Tables {
		if change := c.changes[table]; change != nil {
			changes = append(changes, *change)
		}
	}
	return changes, cmp.Or(c.err, err, outboxErr)
}
