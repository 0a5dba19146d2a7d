package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/process/retry"
	"ordersaga/internal/store"
)

const (
	// windowBytes bounds the payload that a feed keeps decoded. A reader that falls further behind
	// reads the outbox for itself.
	windowBytes = 2 << 20
	// readBytes bounds the payload of one read. In a backlog every reader decodes a page of its own, to many times that size.
	readBytes = 512 << 10
	// trimPause lets many commits share one deletion.
	trimPause = 100 * time.Millisecond
	// checkpointAfter is how long a reader may lag before the positions are stored. Without them a
	// restart would hand the laggard's whole backlog to every other reader again.
	checkpointAfter = time.Second
)

// position is the last row of the outbox that a reader has handled.
type position struct {
	Reader string
	ID     int64
}

var positions = store.NewTable("outbox_positions",
	store.Text("reader", func(p *position) *string { return &p.Reader }),
	store.Int("id", func(p *position) *int64 { return &p.ID }),
).AddedBy(2)

// writersTurn is a row of positions that is no reader's. Processes that share a database lock it before
// they add to the outbox, so that ids commit in order and a position never passes over a late one.
const writersTurn = "(writers)"

// Feed is the bus inside one process: a service's outbox, read as a log by every service. Each reader
// has a position of its own, so one that is slow or down holds up no other. Rows are deleted once all
// have handled them.
//
// Fetch, Trim and Engine.Deliver each do one piece of work. Different readers may be served at once.
type Feed struct {
	publisher   *Engine
	readers     []*reader
	wakeTrimmer retry.Signal
	// These belong to whoever calls Trim.
	trimmed, headAtCheck int64
	checkedAt            time.Time

	mu sync.Mutex
	// window has every row after the id windowFrom, up to the id head.
	window           []feedRow
	windowFrom, head int64
}

type feedRow struct {
	id      int64
	bytes   int
	records []bus.Record
}

type reader struct {
	*Engine
	topics []message.Topic
	// position is guarded by the feed's mutex.
	position int64
}

// Join connects the engines of one process, in place of a Bus. Their services must be bound already.
func Join(ctx context.Context, engines ...*Engine) error {
	for _, e := range engines {
		e.inbox = &inbox{wake: retry.NewSignal()}
	}
	for _, publisher := range engines {
		f := &Feed{publisher: publisher, wakeTrimmer: retry.NewSignal()}
		stored, err := publisher.storedPositions(ctx)
		if err != nil {
			return fmt.Errorf("reading how far the outbox of %s is read: %w", publisher.Name(), err)
		}
		for _, e := range engines {
			f.readers = append(f.readers, &reader{Engine: e, topics: e.Subscription().Topics, position: stored[e.Name()]})
			e.inbox.feeds = append(e.inbox.feeds, f)
			f.head = max(f.head, stored[e.Name()])
		}
		f.windowFrom, publisher.feed = f.head, f
		if _, found := stored[writersTurn]; !found && !publisher.Alone {
			addTurn := &Task{Decide: func(b *Batch) { positions.Append(b.Rows, &position{Reader: writersTurn}) }}
			if err := publisher.Do(ctx, "prepare the outbox", addTurn); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedPositions leaves out any that lies past the outbox's end. If the outbox is empty none is needed,
// and if its ids have begun anew, as after a move to another server, it would pass over new rows.
func (e *Engine) storedPositions(ctx context.Context) (map[string]int64, error) {
	newest, err := e.outboxEnd(ctx, true)
	if err != nil {
		return nil, err
	}
	stored := map[string]int64{}
	for p, err := range positions.All(ctx, e.Reader(), store.Query{}) {
		if err != nil {
			return nil, err
		}
		if p.ID <= newest {
			stored[p.Reader] = p.ID
		}
	}
	return stored, nil
}

// Feed returns nil for an engine that is not joined.
func (e *Engine) Feed() *Feed { return e.feed }

// awaitWritersTurn keeps the outbox in commit order. With a single process it is so already.
func (e *Engine) awaitWritersTurn(ctx context.Context, tx store.Tx) error {
	if e.feed == nil || e.Alone {
		return nil
	}
	_, err := tx.Lock(ctx, positions.Spec, []string{writersTurn})
	return err
}

// read decodes the next rows after an id, and parks any line of them that is damaged.
func (f *Feed) read(ctx context.Context, after int64) (rows []feedRow, more bool, err error) {
	page, err := store.Outbox.Page(ctx, f.publisher.Reader(), store.Query{After: store.Cursor{{Int: after}}, Limit: relayRows, MaxBytes: readBytes})
	if err != nil {
		return nil, false, err
	}
	var damaged []bus.Rejection
	for _, outboxRow := range page.Items {
		records, rejected := unpack(outboxRow)
		rows, damaged = append(rows, feedRow{
			id: outboxRow.ID, bytes: len(outboxRow.Payload), records: records,
		}), append(damaged, rejected...)
	}
	return rows, page.Next != nil, f.publisher.submit(ctx, f.publisher.parkRejected(damaged))
}

// Fetch decodes the newest rows once, for all readers. It reports whether more may be waiting.
func (f *Feed) Fetch(ctx context.Context) (more bool, err error) {
	rows, more, err := f.read(ctx, f.head) // Only Fetch moves the head.
	if err != nil || len(rows) == 0 {
		return false, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	newHead := rows[len(rows)-1].id
	for _, r := range f.readers {
		concerned := slices.ContainsFunc(rows, r.wantsAny)
		if r.position == f.head && !concerned {
			r.position = newHead
		} else {
			r.inbox.wake.Notify()
		}
	}
	f.shrinkWindow()
	f.window, f.head = append(f.window, rows...), newHead
	f.wakeTrimmer.Notify()
	return more, nil
}

// shrinkWindow drops the rows that every reader has passed, and the oldest of those beyond windowBytes.
func (f *Feed) shrinkWindow() {
	slowest, bytes, kept := f.slowest(), 0, len(f.window)
	for kept > 0 && f.window[kept-1].id > slowest && bytes < windowBytes {
		kept--
		bytes += f.window[kept].bytes
	}
	if kept > 0 {
		f.windowFrom, f.window = f.window[kept-1].id, slices.Clone(f.window[kept:])
	}
}

func (f *Feed) slowest() int64 {
	return slices.MinFunc(f.readers, func(a, b *reader) int { return cmp.Compare(a.position, b.position) }).position
}

func (r *reader) wantsAny(row feedRow) bool {
	for i := range row.records {
		if r.wants(&row.records[i]) {
			return true
		}
	}
	return false
}

func (r *reader) wants(record *bus.Record) bool {
	if m := record.Message; m != nil {
		return r.reading.types[m.Type]
	}
	return slices.Contains(r.topics, record.Topic)
}

func (f *Feed) reader(e *Engine) *reader {
	return f.readers[slices.IndexFunc(f.readers, func(r *reader) bool { return r.Engine == e })]
}

// advance moves a reader's position, once it has handled the rows up to there.
func (f *Feed) advance(r *reader, through int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r.position = through
	f.wakeTrimmer.Notify()
}

// rowsAfter returns a reader's next rows, and its position once it has handled them; 0 if it is at the head.
func (f *Feed) rowsAfter(ctx context.Context, r *reader) (rows []feedRow, through int64, err error) {
	f.mu.Lock()
	from, window, windowFrom, head := r.position, f.window, f.windowFrom, f.head
	f.mu.Unlock()
	switch {
	case from == head:
		return nil, 0, nil
	case from >= windowFrom:
		return window[sort.Search(len(window), func(i int) bool { return window[i].id > from }):], head, nil
	}
	rows, more, err := f.read(ctx, from)
	rows = slices.DeleteFunc(rows, func(row feedRow) bool { return row.id > head })
	if more && len(rows) > 0 {
		return rows, rows[len(rows)-1].id, err
	}
	return rows, head, err
}

// Trim deletes the rows that every reader has handled, and stores the positions if one reader lags.
func (f *Feed) Trim(ctx context.Context) error {
	f.mu.Lock()
	f.shrinkWindow()
	slowest, head, current := f.slowest(), f.head, make([]position, len(f.readers))
	for i, r := range f.readers {
		current[i] = position{Reader: r.Name(), ID: r.position}
	}
	f.mu.Unlock()
	if slowest > f.trimmed {
		if err := f.publisher.Store.Trim(ctx, slowest); err != nil {
			return err
		}
		f.trimmed = slowest
	}
	now := f.publisher.Now()
	if now.Sub(f.checkedAt) < checkpointAfter {
		return nil
	}
	lagging := slowest < f.headAtCheck
	if f.checkedAt, f.headAtCheck = now, head; !lagging {
		return nil
	}
	return f.publisher.submit(ctx, []*Task{savePositions(current)})
}

func savePositions(current []position) *Task {
	return &Task{
		name: "store the readers' positions",
		Need: func(b *Batch) {
			for _, p := range current {
				positions.Need(b.Rows, p.Reader)
			}
		},
		Decide: func(b *Batch) {
			for _, p := range current {
				if stored := positions.Get(b.Rows, p.Reader); stored == nil || stored.ID < p.ID {
					positions.Put(b.Rows, &p)
				}
			}
		},
	}
}

// passed reports whether the readers have handled the outbox up to an id.
func (f *Feed) passed(readers []*Engine, id int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !slices.ContainsFunc(readers, func(e *Engine) bool { return f.reader(e).position < id })
}

// run drives a feed: one goroutine fetches, and one trims.
func (f *Feed) run(ctx context.Context, group *sync.WaitGroup) {
	e := f.publisher
	group.Go(func() { e.keepAt(ctx, "relay", e.wakeRelay, f.Fetch) })
	group.Go(func() {
		e.keepAt(ctx, "trimming the outbox", f.wakeTrimmer, func(ctx context.Context) (bool, error) {
			if !retry.Sleep(ctx, trimPause) {
				return false, ctx.Err()
			}
			return false, f.Trim(ctx)
		})
	})
}
