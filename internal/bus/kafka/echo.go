package kafka

import (
	"bytes"
	"hash/maphash"
	"sync"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/recent"
)

// echoBytes is about half a second's records at full speed, by when every group has read them.
const echoBytes = 2 << 20

// echoes keeps the messages that the process has lately written. When their records come back from the broker,
// its consumers need not each decode them.
type echoes struct {
	mu     sync.Mutex
	seed   maphash.Seed
	byHash recent.Map[uint64, echo]
}

type echo struct {
	topic   message.Topic
	value   []byte
	message *message.Message
}

func newEchoes() *echoes {
	return &echoes{seed: maphash.MakeSeed(), byHash: recent.Map[uint64, echo]{GenerationBytes: echoBytes}}
}

func (e *echoes) expect(records []*bus.Record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, record := range records {
		e.byHash.Put(maphash.Bytes(e.seed, record.Value), echo{record.Topic, record.Value, record.Message}, len(record.Value))
	}
}

// recognise sets the Message of each record that is an echo.
func (e *echoes) recognise(records []bus.Record) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range records {
		record := &records[i]
		if sent := e.byHash.Get(maphash.Bytes(e.seed, record.Value)); sent.topic == record.Topic && bytes.Equal(sent.value, record.Value) {
			record.Message = sent.message
		}
	}
}
