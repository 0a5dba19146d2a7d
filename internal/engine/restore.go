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

// This file has the engine's part in backup and restore. The original database kept running after the backup was taken. So a restored
// database must assume that the original made provider calls that it has no record of, and must ignore the original's later messages.
//
// Those messages are recognized by a header. Kafka offsets could not mark the restore, because the services start one by one, and each
// publishes as soon as it starts.

const (
	// joinedHeader holds the JoinedAt of the database that published the record, in Unix microseconds.
	joinedHeader = "x-ordersaga-joined"
	// writtenHeader holds the original time, in Unix microseconds, of another program's record that a backup saved for republishing.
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

// addJoinedHeader marks records with the time at which this database joined the deployment. Restored services use the header to tell these
// records from records that were published before the restore. See superseded.
func (e *Engine) addJoinedHeader(records []bus.Record) {
	if e.JoinedAt.IsZero() {
		return
	}
	for i := range records {
		records[i].Headers = withTime(records[i].Headers, joinedHeader, e.JoinedAt)
	}
}

// superseded reports whether a broker's record was published by a database that a restore has since replaced. Such a record is ignored. If
// it is older than the backup, it was either handled already or is in a restored outbox too. If it is newer than the backup, it reports a
// change that the restored databases do not have.
func (e *Engine) superseded(record *bus.Record) bool {
	if e.RestoredAt.IsZero() || e.feed != nil {
		return false
	}
	if joinedAt, stamped := timeIn(record, joinedHeader); stamped {
		return joinedAt.Before(e.RestoredAt)
	}
	return !record.Foreign()
}

// OutboxRows turns unread records from the service's own topics into outbox rows for a backup, so that a restore publishes the records
// again. It leaves out superseded records, and other programs' records that the snapshot already holds as dead letters.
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
		// Keep the record's original time. It becomes the order's PlacedAt, which is part of every provider call's body and so must not
		// change.
		if record.Foreign() {
			record.Headers = withTime(record.Headers, writtenHeader, writtenAt(&record))
		}
		b.publishRaw(record)
	}
	return b.outbox.rows(e.Now())
}

// ResendWindow is how long after a restore the shop may still be resending the orders that the restore lost. It covers a weekend.
const ResendWindow = 72 * time.Hour

// Restored reports whether providers may have received calls about an order that this database has no record of. That is possible if the
// order was placed before the restore, or if it was placed within ResendWindow after it and so may be a lost order that was resent.
func (e *Engine) Restored(bought *purchase.Purchase) bool {
	switch {
	case bought == nil || e.RestoredAt.IsZero():
		return false
	case bought.StableKeys:
		return bought.PlacedAt.Before(e.RestoredAt.Add(ResendWindow))
	}
	return bought.PlacedAt.Before(e.RestoredAt)
}

// NeverSent reports whether a call has certainly never been sent, either by this database or by the original that it was restored from.
func (e *Engine) NeverSent(schedule *call.Schedule, bought *purchase.Purchase) bool {
	return schedule.Unsent && !e.Restored(bought)
}

// Restorable adjusts the rows of a backup, in place, for loading into a restored database. It returns the rows to load.
func Restorable(table *store.Spec, rows []store.Row, takenAt time.Time) []store.Row {
	if table == positions.Spec {
		// Drop the readers' positions, because a restored outbox gets new ids. Every reader then starts at the beginning of the outbox,
		// which at worst delivers some messages twice.
		return nil
	}
	if !slices.ContainsFunc(table.Columns, func(c store.Column) bool { return c.Name == "leased" }) {
		return rows
	}
	// The original database may have made any of these calls after the backup. So make each call due now, and treat it as already sent.
	dueAt, leased, unsent := table.Position("due_at"), table.Position("leased"), table.Position("unsent")
	for _, row := range rows {
		row[dueAt].Int, row[leased].Int, row[unsent].Int = min(row[dueAt].Int, takenAt.UnixMicro()), 0, 0
	}
	return rows
}
