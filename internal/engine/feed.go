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
	// windowBytes limits the window, which is the feed's cache of decoded outbox rows. A reader that has fallen behind the window reads the
	// outbox from the database.
	windowBytes = 2 << 20
	// readBytes limits the payload of one read from the outbox. It is small because each lagging reader decodes its own page, and decoded
	// messages take many times the memory of their payload.
	readBytes = 512 << 10
	// trimPause is the wait before deleting handled outbox rows, so that one deletion covers the rows of many commits.
	trimPause = 100 * time.Millisecond
	// checkpointAfter is how long a reader may lag before the positions of all readers are stored. Without stored positions, after a
	// restart every reader would have to handle again all the rows that were kept for the slowest reader.
	checkpointAfter = time.Second
)

// position holds the id of the last outbox row that a reader has handled.
type position struct {
	Reader string
	ID     int64
}

var positions = store.NewTable("outbox_positions",
	store.Text("reader", func(p *position) *string { return &p.Reader }),
	store.Int("id", func(p *position) *int64 { return &p.ID }),
).AddedBy(2)

// writersLock is the key of a row in positions that serves only as a lock. Processes that share a database lock the row before they add to
// the outbox, so that outbox ids commit in ascending order. Otherwise a reader could move past an id that commits late.
const writersLock = "(writers)"

// Feed replaces the bus when all services run in one process. It serves one service's outbox as a log that every service reads. Each reader
// has its own position, so a slow or failing reader holds up no other. A row is deleted once all readers have handled it.
//
// Fetch, Trim and Engine.Deliver each do one piece of work and return. Deliver may run concurrently for different readers.
type Feed struct {
	publisher   *Engine
	readers     []*reader
	wakeTrimmer retry.Signal
	// inherited is the id of the newest row that the outbox had when the process started.
	inherited int64
	// trimmed, headAtCheck, checkedAt and saved have no lock, as only Trim's goroutine uses them.
	trimmed, headAtCheck int64
	checkedAt            time.Time
	saved                []position

	mu sync.Mutex
	// window caches the decoded outbox rows with windowFrom < id <= head.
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

// Join connects the engines of one process through feeds, in place of a Bus. Each engine's Read or Listen must have been called.
func Join(ctx context.Context, engines ...*Engine) error {
	for _, e := range engines {
		e.inbox = &inbox{wake: retry.NewSignal()}
	}
	for _, publisher := range engines {
		f := &Feed{publisher: publisher, wakeTrimmer: retry.NewSignal()}
		stored, err := f.storedPositions(ctx)
		if err != nil {
			return fmt.Errorf("loading the readers' positions in the outbox of %s: %w", publisher.Name(), err)
		}
		for _, e := range engines {
			f.readers = append(f.readers, &reader{Engine: e, topics: e.Subscription().Topics, position: stored[e.Name()]})
			e.inbox.feeds = append(e.inbox.feeds, f)
			f.head = max(f.head, stored[e.Name()])
		}
		f.windowFrom, publisher.feed = f.head, f
		if _, found := stored[writersLock]; !found && !publisher.Alone {
			addLockRow := &Task{Decide: func(b *Batch) { positions.Append(b.Rows, &position{Reader: writersLock}) }}
			if err := publisher.Do(ctx, "prepare the outbox", addLockRow); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedPositions returns each reader's stored position, but ignores a position beyond the newest outbox row. Either the outbox is empty
// and no position is needed, or its ids have restarted, as after a move to another server, and the position would skip new rows.
func (f *Feed) storedPositions(ctx context.Context) (_ map[string]int64, err error) {
	if f.inherited, err = f.publisher.outboxEnd(ctx, true); err != nil {
		return nil, err
	}
	stored := map[string]int64{}
	for p, err := range positions.All(ctx, f.publisher.Reader(), store.Query{}) {
		if err != nil {
			return nil, err
		}
		if p.ID <= f.inherited {
			stored[p.Reader] = p.ID
		}
	}
	return stored, nil
}

// Feed returns the feed of the engine's outbox, or nil if the engine was not passed to Join.
func (e *Engine) Feed() *Feed { return e.feed }

// lockOutbox takes writersLock, so that outbox ids commit in ascending order. Only a feed that several processes write needs the lock.
func (e *Engine) lockOutbox(ctx context.Context, tx store.Tx) error {
	if e.feed == nil || e.Alone {
		return nil
	}
	_, err := tx.Lock(ctx, positions.Spec, []string{writersLock})
	return err
}

// read decodes a page of the outbox rows that follow an id. A damaged message in those rows is parked as a dead letter.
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

// Fetch reads new outbox rows into the window, decoding them once for all readers. It reports whether more rows may be waiting.
func (f *Feed) Fetch(ctx context.Context) (more bool, err error) {
	rows, more, err := f.read(ctx, f.head) // Only Fetch changes f.head, so reading it here needs no lock.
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

// shrinkWindow drops the rows that every reader has handled. If more than windowBytes remain, it drops the oldest rows too.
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

// behindWindow reports that the service has fallen so far behind a feed that it must read the outbox from the database, a page at a time.
func (e *Engine) behindWindow(f *Feed) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reader(e).position < f.windowFrom
}

// rowsAfter returns the next rows for a reader, and the position that the reader will have after handling them. That position is 0 if the
// reader is up to date.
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
	if !f.checkpointIsDue(slowest, head) || slices.Equal(current, f.saved) {
		return nil
	}
	if err := f.publisher.submit(ctx, []*Task{savePositions(current)}); err != nil {
		return err
	}
	f.saved = current
	return nil
}

// checkpointIsDue reports that a reader has lagged for checkpointAfter. Until the rows from before the start are handled, a checkpoint is
// always due. Otherwise a process that keeps crashing soon after its start would answer the same rows each time, and its outbox would grow.
func (f *Feed) checkpointIsDue(slowest, head int64) bool {
	now := f.publisher.Now()
	if now.Sub(f.checkedAt) < checkpointAfter {
		return slowest < f.inherited
	}
	lagging := slowest < max(f.headAtCheck, f.inherited)
	f.checkedAt, f.headAtCheck = now, head
	return lagging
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

// passed reports whether all the given readers have handled the outbox up to and including an id.
func (f *Feed) passed(readers []*Engine, id int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return !slices.ContainsFunc(readers, func(e *Engine) bool { return f.reader(e).position < id })
}

// run drives a feed: one goroutine fetches new outbox rows, and another deletes the handled rows.
func (f *Feed) run(ctx context.Context, group *sync.WaitGroup) {
	e := f.publisher
	group.Go(func() { e.runLoop(ctx, "relay", e.wakeRelay, f.Fetch) })
	group.Go(func() {
		e.runLoop(ctx, "trimming the outbox", f.wakeTrimmer, func(ctx context.Context) (bool, error) {
			if !retry.Sleep(ctx, trimPause) {
				return false, ctx.Err()
			}
			return false, f.Trim(ctx)
		})
	})
}
