package backup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/archive"
	"ordersaga/internal/store"
)

// Write writes the archive, once. After an error the bytes so far are none that a restore accepts.
func (m *Moment) Write(ctx context.Context, file io.Writer) error {
	w, err := archive.NewWriter(file, &m.Manifest)
	if err != nil {
		return err
	}
	for _, topic := range slices.Sorted(maps.Keys(m.ends)) {
		if err := m.writeUnhandled(ctx, w, topic); err != nil {
			return err
		}
	}
	for i, e := range m.source.Engines {
		for _, table := range e.Schema.Tables {
			if err := writeTable(ctx, w, m.snapshots[i], e.Name(), table); err != nil {
				return fmt.Errorf("copying %s of %s: %w", table.Name, e.Name(), err)
			}
		}
		m.snapshots[i].Close() // While it is open, the database must keep every version of a row since.
	}
	return w.Finish()
}

// writeUnhandled puts a topic's records back in the outbox of its publisher, ahead of the newer ones there.
func (m *Moment) writeUnhandled(ctx context.Context, w *archive.Writer, topic message.Topic) error {
	owner := slices.IndexFunc(m.source.Engines, func(e *engine.Engine) bool { return e.Name() == saga.Owner(topic) })
	return m.source.Log.Read(ctx, topic, m.unhandled, m.ends, func(ctx context.Context, records []bus.Record) error {
		rows, err := m.source.Engines[owner].OutboxRows(ctx, m.snapshots[owner], records)
		for _, row := range rows { // Each is an entry of its own, since one fetch may unpack to any size.
			err = cmp.Or(err, w.Write(saga.Publisher(topic), store.Outbox.Spec, []store.Row{row}))
		}
		return err
	})
}

func writeTable(ctx context.Context, w *archive.Writer, snapshot store.Reader, service string, table *store.Spec) error {
	query := store.Query{Limit: archive.ChunkRows, MaxBytes: store.PageBytes}
	for {
		rows, err := snapshot.Scan(ctx, table, query)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := w.Write(service, table, rows); err != nil {
			return err
		}
		query.After = table.CursorAt(nil, rows[len(rows)-1])
	}
}
