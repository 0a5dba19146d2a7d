package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/store"
)

const (
	maxReasonBytes = 1000
	dlqHeaders     = "x-dlq-"
)

// DeadLetter is a bus record that a service could not process. It is parked in the database until an operator replays or discards it.
type DeadLetter struct {
	// ID is the service's name, a dash, and a hash of the record's content, topic, partition, offset and time.
	ID     string
	Topic  message.Topic
	Reason string
	// Key is the record's key, shortened and cleaned for display in lists.
	Key    string
	Record bus.Record
	// ParkedAt is set to zero when the dead letter is replayed or discarded. The row then stays, without its record, so that a redelivery
	// of the record does not park it again.
	ParkedAt time.Time
	// Clearance is nil until an operator has replayed or discarded the dead letter.
	Clearance *Clearance
}

// Clearance says who has dealt with a dead letter, and how.
type Clearance struct {
	Outcome string    `json:"outcome"`
	Actor   string    `json:"actor,omitempty"`
	Time    time.Time `json:"time"`
}

// The outcomes of a Clearance.
const (
	Replayed  = "replayed"
	Corrected = "corrected"
	Discarded = "discarded"
)

// dropRecord removes the record and takes the dead letter off the waiting list. It removes the reason too, because the reason may quote
// personal data, and without the record a later erasure could not tell which order that data belongs to.
func (d *DeadLetter) dropRecord() {
	d.Record, d.Key, d.ParkedAt, d.Reason = bus.Record{}, "", time.Time{}, "the reason was removed with the record"
}

// DeadLetters is the table of dead letters. Every service has one.
var DeadLetters = store.NewTable("dead_letters",
	store.Text("id", func(d *DeadLetter) *string { return &d.ID }),
	store.Text("topic", func(d *DeadLetter) *message.Topic { return &d.Topic }).Fixed(),
	store.Text("reason", func(d *DeadLetter) *string { return &d.Reason }).Fixed(),
	store.JSON("record", func(d *DeadLetter) *bus.Record { return &d.Record }),
	store.Time("parked_at", func(d *DeadLetter) *time.Time { return &d.ParkedAt }),
	store.Text("record_key", func(d *DeadLetter) *string { return &d.Key }).Optional().AddedBy(2),
	store.Sparse("clearance", func(d *DeadLetter) **Clearance { return &d.Clearance },
		func(c *Clearance) bool { return c == nil }).AddedBy(2),
)

// DeadLettersWaiting indexes the dead letters that have not been replayed or discarded, oldest first.
var DeadLettersWaiting = DeadLetters.Index("parked_at")

// park returns a task that stores a record as a dead letter, and publishes a copy of the record to the matching dead-letter topic.
func (e *Engine) park(source *bus.Record, reason string) *Task {
	record := *source
	record.Headers = withoutHeaders(source.WireHeaders(), dlqHeaders)
	record.Message = nil
	id := e.deadLetterID(&record)
	reason, key := validate.Clean(reason, maxReasonBytes), validate.Clean(string(record.Key), validate.MaxTextBytes)
	orderID := validate.Clean((&DeadLetter{Record: record}).orderID(), validate.MaxTextBytes)
	return &Task{
		name: "park a record",
		Need: func(b *Batch) {
			Erasures.Need(b.Rows, orderID)
			DeadLetters.Need(b.Rows, id)
		},
		Decide: func(b *Batch) {
			if DeadLetters.Get(b.Rows, id) != nil {
				return
			}
			letter := &DeadLetter{ID: id, Topic: record.Topic, Reason: reason, Key: key, Record: record, ParkedAt: b.Now}
			if erasure := Erasures.Get(b.Rows, orderID); erasure != nil {
				e.eraseLetter(letter, erasure.ErasedAt)
			}
			DeadLetters.Put(b.Rows, letter)
			if letter.Record.Topic != "" {
				b.publishRaw(deadCopy(letter.Record, reason))
			}
			b.AfterCommit(func() {
				e.Log.Warn("a record was parked as a dead letter", "id", id, "topic", record.Topic, "orderId", key, "reason", reason)
			})
		},
	}
}

func (e *Engine) deadLetterID(r *bus.Record) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %d %d %d %q %s", r.Topic, r.Partition, r.Offset, r.Time.UnixMilli(), r.Key, r.Value))
	return fmt.Sprintf("%s-%x", e.Name(), hash[:8])
}

func deadCopy(record bus.Record, reason string) bus.Record {
	header := func(name, value string) bus.Header { return bus.Header{Key: dlqHeaders + name, Value: []byte(value)} }
	return bus.Record{Topic: record.Topic.DeadLetters(), Key: record.Key, Value: record.Value, Headers: append(slices.Clone(record.Headers),
		header("reason", reason),
		bus.Header{Key: bus.SourceTopicHeader, Value: []byte(record.Topic)},
		header("source-partition", strconv.Itoa(int(record.Partition))),
		header("source-offset", strconv.FormatInt(record.Offset, 10)),
		header("original-timestamp", record.Time.UTC().Format(time.RFC3339Nano)),
	)}
}

func withoutHeaders(headers []bus.Header, prefix string) []bus.Header {
	return slices.DeleteFunc(slices.Clone(headers), func(h bus.Header) bool { return strings.HasPrefix(h.Key, prefix) })
}

// Replay publishes waiting dead letters to their topics again. If corrected is not nil, it replaces each record's value. Replay returns the
// ids that it replayed, which leaves out any dead letter that was no longer waiting.
func (e *Engine) Replay(ctx context.Context, ids []string, corrected []byte) ([]string, error) {
	outcome := Replayed
	if corrected != nil {
		outcome = Corrected
	}
	return e.clear(ctx, outcome, ids, func(b *Batch, record bus.Record) {
		if corrected != nil {
			// Drop the CloudEvents headers, which described the old value.
			record.Value, record.Headers = corrected, withoutHeaders(record.Headers, "ce_")
		}
		b.publishRaw(record)
	})
}

// Discard drops waiting dead letters. It returns the ids that it discarded, which leaves out any that was no longer waiting.
func (e *Engine) Discard(ctx context.Context, ids []string) ([]string, error) {
	return e.clear(ctx, Discarded, ids, func(*Batch, bus.Record) {})
}

func (e *Engine) clear(ctx context.Context, outcome string, ids []string, then func(*Batch, bus.Record)) ([]string, error) {
	return Ask(ctx, e, "clear dead letters",
		func(b *Batch) {
			for _, id := range ids {
				DeadLetters.Need(b.Rows, id)
			}
		},
		func(b *Batch) (cleared []string, _ error) {
			for _, id := range ids {
				if letter := DeadLetters.Get(b.Rows, id); letter != nil && !letter.ParkedAt.IsZero() {
					then(b, letter.Record)
					letter.dropRecord()
					letter.Clearance = &Clearance{Outcome: outcome, Actor: Actor(ctx), Time: b.Now}
					DeadLetters.Rewrite(b.Rows, letter)
					cleared = append(cleared, id)
				}
			}
			return cleared, nil
		})
}

// CountDeadLetters counts the dead letters that are waiting for an operator.
func (e *Engine) CountDeadLetters(ctx context.Context) (int, error) {
	return DeadLetters.Count(ctx, e.Reader(), store.Query{Index: DeadLettersWaiting, Omit: "record"})
}
