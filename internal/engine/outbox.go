package engine

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/recent"
	"ordersaga/internal/store"
	"ordersaga/internal/wire"
)

// outboxRowBytes is the size at which a commit's messages go on in another row. With relayRows it
// bounds the memory of a relay.
const outboxRowBytes = 128 << 10

// rawLine is a line of an outbox row that holds a record as it is: a dead letter's copy or its replay.
// Every other line is a message.
type rawLine struct {
	Record bus.Record `json:"record"`
}

const rawPrefix = `{"record":`

// payloads lends each batch the buffer in which it writes its rows.
var payloads = sync.Pool{New: func() any { return new([]byte) }}

// packer gathers the lines that a batch publishes.
type packer struct {
	full []packedRow
	// payload and messages are those of the row that is being filled.
	payload  []byte
	messages []*message.Message
	err      error
}

// packedRow has an element of messages for each line of its payload. That is nil if the line must be decoded.
type packedRow struct {
	payload  string
	messages []*message.Message
}

// Publish puts messages in the outbox, to leave in order once the batch is durable.
func (b *Batch) Publish(messages ...message.Message) {
	for i := range messages {
		messages[i].Trace = b.trace
		extended, err := wire.AppendMessage(b.outbox.payload, &messages[i])
		b.outbox.add(extended, messages[i].Detached(), err)
	}
}

func (b *Batch) publishRaw(record bus.Record) {
	extended, err := json.Append(b.outbox.payload, rawLine{Record: record}, 0)
	b.outbox.add(extended, nil, err)
}

func (p *packer) add(extended []byte, m *message.Message, err error) {
	extended = append(extended, '\n')
	p.payload, p.messages, p.err = extended, append(p.messages, m), errors.Join(p.err, err)
	if len(p.payload) >= outboxRowBytes {
		p.seal()
	}
}

func (p *packer) seal() {
	if len(p.messages) > 0 {
		p.full = append(p.full, packedRow{payload: string(p.payload), messages: p.messages})
		p.payload, p.messages = p.payload[:0], nil
	}
}

func (p *packer) empty() bool { return len(p.full) == 0 && len(p.messages) == 0 }

func (p *packer) rows(now time.Time) ([]store.Row, error) {
	if p.err != nil {
		return nil, fmt.Errorf("%w: encoding a message: %w", store.ErrBadData, p.err)
	}
	p.seal()
	rows := make([]store.Row, len(p.full))
	for i, packed := range p.full {
		outboxRow := store.OutboxRow{CreatedAt: now, Messages: len(packed.messages), Payload: packed.payload}
		var err error
		if rows[i], err = store.Outbox.Encode(&outboxRow); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// publishedBytes is several full batches. Past it another instance is relaying the rows, or the bus is down.
const publishedBytes = 2 << 20

// published keeps the messages of an engine's latest outbox rows, which spares its own relay or feed the decoding.
// They are found by the payload that is read back, so a row that was never committed is never delivered.
type published struct {
	mu        sync.Mutex
	byPayload recent.Map[string, []*message.Message]
}

func (p *published) remember(rows []packedRow) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, row := range rows {
		p.byPayload.Put(row.payload, row.messages, len(row.payload))
	}
}

// take returns nil for a payload that is not remembered.
func (p *published) take(payload string) []*message.Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.byPayload.Delete(payload)
	return p.byPayload.Get(payload)
}

// unpack returns the rows' records, and apart from them any line that has been damaged.
func (e *Engine) unpack(outboxRows ...*store.OutboxRow) (records []bus.Record, damaged []bus.Rejection) {
	for _, outboxRow := range outboxRows {
		known, number := e.published.take(outboxRow.Payload), 0
		records = slices.Grow(records, len(known))
		for line := range bytes.Lines([]byte(outboxRow.Payload)) {
			var m *message.Message
			if number < len(known) {
				m = known[number]
			}
			record, err := unpackLine(bytes.TrimSuffix(line, []byte("\n")), m)
			record.Partition, record.Offset, record.Time = int32(number), outboxRow.ID, outboxRow.CreatedAt
			if number++; err != nil {
				damaged = append(damaged, bus.Rejection{Record: record, Reason: "the outbox row is damaged: " + err.Error()})
			} else {
				records = append(records, record)
			}
		}
	}
	return records, damaged
}

// unpackLine decodes the line unless it is given its message.
func unpackLine(line []byte, m *message.Message) (_ bus.Record, err error) {
	if bytes.HasPrefix(line, []byte(rawPrefix)) {
		var raw rawLine
		err := json.Unmarshal(line, &raw)
		return raw.Record, err
	}
	if m == nil {
		m, err = wire.ReadMessage(line)
	}
	topic := saga.KindOf(&m.Fact).Topic
	if err == nil && topic == "" {
		err = fmt.Errorf("the type %q is not one that this release knows", m.Type)
	}
	if err != nil {
		return bus.Record{Value: line}, err
	}
	return bus.Record{Topic: topic, Key: []byte(m.OrderID), Value: line, Message: m}, nil
}
