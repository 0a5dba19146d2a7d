package engine

import (
	"context"
	"slices"
	"strconv"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/store"
)

// This file has what the engine does about backups. A restored database must not trust what it remembers of calls, since
// the original went on making them, and must not act on the messages that the original went on publishing.

const (
	// joinedHeader has the publisher's JoinedAt, in Unix microseconds.
	joinedHeader = "x-ordersaga-joined"
	// writtenHeader has the time of another program's record that has been through a backup, in the same unit.
	writtenHeader = "x-ordersaga-written"
)

func withTime(headers []bus.Header, name string, at time.Time) []bus.Header {
	return append(withoutHeaders(headers, name), bus.Header{Key: name, Value: strconv.AppendInt(nil, at.UnixMicro(), 10)})
}

func timeIn(record *bus.Record, name string) (at time.Time, found bool) {
	micros, err := strconv.ParseInt(string(record.Header(name)), 10, 64)
	return time.UnixMicro(micros), err == nil
}

// writtenAt is when a record first reached a broker.
func writtenAt(record *bus.Record) time.Time {
	if at, found := timeIn(record, writtenHeader); found {
		return at.UTC()
	}
	return record.Time.UTC()
}

// stamp lets restored readers tell the records from those of the databases that a restore has replaced.
func (e *Engine) stamp(records []bus.Record) {
	if e.JoinedAt.IsZero() {
		return
	}
	for i := range records {
		records[i].Headers = withTime(records[i].Headers, joinedHeader, e.JoinedAt)
	}
}

// superseded reports a record on a broker that a database from before the restore has published. If it is older than
// the backup, the restored outboxes have it too or it had been handled. If it is newer, no restored database knows its cause.
func (e *Engine) superseded(record *bus.Record) bool {
	if e.RestoredAt.IsZero() || e.feed != nil {
		return false
	}
	if joinedAt, stamped := timeIn(record, joinedHeader); stamped {
		return joinedAt.Before(e.RestoredAt)
	}
	return !record.Foreign()
}

// OutboxRows returns rows that publish again the delivered records of a topic that the service owns. It leaves out
// those that are superseded, and another program's that a snapshot of the service has as dead letters.
func (e *Engine) OutboxRows(ctx context.Context, snapshot store.Reader, delivered []bus.Record) ([]store.Row, error) {
	var ids []string
	for _, record := range delivered {
		if record.Foreign() {
			ids = append(ids, e.deadLetterID(&record))
		}
	}
	letters, err := DeadLetters.Find(ctx, snapshot, ids...)
	if err != nil {
		return nil, err
	}
	parked := map[string]bool{}
	for _, letter := range letters {
		parked[letter.ID] = true
	}
	var b Batch
	for _, record := range delivered {
		if e.superseded(&record) || (record.Foreign() && parked[e.deadLetterID(&record)]) {
			continue
		}
		if record.Foreign() { // An order is placed at its record's time, which is a part of each call's body.
			record.Headers = withTime(record.Headers, writtenHeader, writtenAt(&record))
		}
		b.publishRaw(record)
	}
	return b.outbox.rows(e.Now())
}

// ResendWindow is how long after a restore the shop is expected to be sending its lost orders again. It covers a weekend.
const ResendWindow = 72 * time.Hour

// Restored reports that providers may have had calls about an order of which the database knows nothing. That is so if the
// order is older than the restore, or if it may be a lost order that has been sent again.
func (e *Engine) Restored(bought *purchase.Purchase) bool {
	switch {
	case bought == nil || e.RestoredAt.IsZero():
		return false
	case bought.StableKeys:
		return bought.PlacedAt.Before(e.RestoredAt.Add(ResendWindow))
	}
	return bought.PlacedAt.Before(e.RestoredAt)
}

// NeverSent reports that no request for a call has left, from this database or from the original that it was restored from.
func (e *Engine) NeverSent(schedule *call.Schedule, bought *purchase.Purchase) bool {
	return schedule.Unsent && !e.Restored(bought)
}

// Restorable returns the rows of a backup as a restored database must have them. It changes them in place.
func Restorable(table *store.Spec, rows []store.Row, takenAt time.Time) []store.Row {
	if table == positions.Spec {
		return nil // The outbox numbers its rows anew. Without positions every reader begins at its start, which only repeats messages.
	}
	if !slices.ContainsFunc(table.Columns, func(c store.Column) bool { return c.Name == "leased" }) {
		return rows
	}
	// Each call that was wanted may have been made and settled since, so it is due at once, and counts as sent.
	dueAt, leased, unsent := table.Position("due_at"), table.Position("leased"), table.Position("unsent")
	for _, row := range rows {
		row[dueAt].Int, row[leased].Int, row[unsent].Int = min(row[dueAt].Int, takenAt.UnixMicro()), 0, 0
	}
	return rows
}
