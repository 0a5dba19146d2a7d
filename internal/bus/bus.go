// Package bus owns the port through which services exchange records. Delivery is at least once,
// and in order for the records of one key on one topic.
package bus

import (
	"bytes"
	"context"
	"errors"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
)

// Header is one of a record's attributes.
type Header struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

// Record is a message as bytes. Its topic never includes an adapter's prefix.
type Record struct {
	Topic   message.Topic `json:"topic"`
	Key     []byte        `json:"key"`
	Value   []byte        `json:"value"`
	Headers []Header      `json:"headers"`
	// Partition, Offset and Time tell one delivered record from another.
	Partition int32     `json:"partition"`
	Offset    int64     `json:"offset"`
	Time      time.Time `json:"time"`
	// Message is Value decoded, while the record is still in the process that published it.
	// Subscribers share it, and must not change it.
	Message *message.Message `json:"-"`
}

const (
	// TypeHeader is the CloudEvents attribute that lets a reader skip a record without decoding it.
	TypeHeader = "ce_type"
	// SourceTopicHeader names a dead letter's topic. An adapter writes it with its prefix.
	SourceTopicHeader = "x-dlq-source-topic"

	sourceHeader = "ce_source"
	sourcePrefix = "/ordersaga/"
)

// WireHeaders returns the headers that the record has outside the process: the CloudEvents
// attributes of its message, if it has one, and its own.
func (r *Record) WireHeaders() []Header {
	m := r.Message
	if fromBroker := r.Header(TypeHeader) != nil; m == nil || fromBroker {
		return r.Headers
	}
	headers := []Header{
		{TypeHeader, []byte(m.Type)},
		{"ce_specversion", []byte("1.0")},
		{"ce_id", []byte(m.ID())},
		{sourceHeader, []byte(sourcePrefix + saga.Publisher(r.Topic))},
		{"ce_subject", r.Key},
		{"ce_time", m.Time.AppendFormat(nil, time.RFC3339Nano)},
		{"content-type", []byte("application/json")},
	}
	if m.Trace != "" {
		headers = append(headers, Header{"traceparent", []byte(m.Trace)})
	}
	return append(headers, r.Headers...)
}

// Header returns the value of the first header with the key, or nil.
func (r *Record) Header(key string) []byte {
	for _, header := range r.Headers {
		if header.Key == key {
			return header.Value
		}
	}
	return nil
}

// Foreign reports a delivered record that no service of ordersaga has published.
func (r *Record) Foreign() bool {
	return !bytes.HasPrefix(r.Header(sourceHeader), []byte(sourcePrefix))
}

// Rejection is a record that the bus will never take, such as one too large for its topic.
type Rejection struct {
	Record Record
	Reason string
}

// Subscription is what one service reads. All instances of the service share the records.
type Subscription struct {
	Group  string
	Topics []message.Topic
	// StoreID names the database that the service works on. A group's offsets say what one database has handled, so
	// the group belongs to that database. Without an id nothing is checked.
	StoreID string
	// Takeover is an operator's word that the database is new. The group's offsets then stand, whichever database made
	// them. A process that still runs on another database is not displaced.
	Takeover bool
	// Listens asks for a listener's pause (see Pacer) after each batch that leaves no records waiting.
	Listens bool
}

// ErrOtherStore refuses a subscription whose group belongs to another database. The two would each miss the records
// that the other read, and a blank database would act again on orders that are done.
var ErrOtherStore = errors.New("the consumer group belongs to another database")

// Watermark is how far the changes of a service's database have come. A bus that stores it with the group's offsets can refuse
// an older copy of the database, which lacks the effects of records that the group has handled.
type Watermark interface {
	// Current returns a watermark that the database has stored durably. It covers every change so far, unless the database is down.
	Current(ctx context.Context) time.Time
	// Stored reads the database's watermark now.
	Stored(ctx context.Context) (time.Time, error)
}

// Handler commits a batch. After an error the batch is delivered again, before any later record.
type Handler func(ctx context.Context, records []Record) error

// Bus carries records between services.
type Bus interface {
	// Claim returns an error that wraps ErrOtherStore if the group belongs to another database. It is called before
	// anything is published or consumed. Blank says that the database was just created, so that offsets which name no
	// database cannot be its own. If the brokers do not answer, Claim returns nil within a few seconds, and the bus
	// publishes and delivers nothing until they have.
	Claim(ctx context.Context, subscription Subscription, blank bool) error
	// Publish returns once every record is safe or rejected. After an error any of them may have
	// been delivered, and the caller publishes them all again.
	Publish(ctx context.Context, records []Record) ([]Rejection, error)
	// Subscribe feeds the handler, one batch at a time, from the group's oldest unhandled record
	// until stop is called. It outlasts outages. Stop waits for the batch in hand.
	Subscribe(subscription Subscription, handle Handler) (stop func(), err error)
	// Lag counts the records that a subscription has yet to handle.
	Lag(ctx context.Context, subscription Subscription) (int64, error)
	// Barrier returns once the subscriptions, in whatever process, have handled all that was
	// published before the call.
	Barrier(ctx context.Context, subscriptions ...Subscription) error
	// Ping reports whether the process can now use the topics and groups that it needs.
	Ping(ctx context.Context) error
	Close()
}

// Offsets has a place in each partition of some topics.
type Offsets map[message.Topic]map[int32]int64

// Log is a bus that keeps its records, so that a backup can take along those that are on their way.
type Log interface {
	// Unhandled returns the first offset of each partition that one of the subscriptions has yet to handle.
	Unhandled(ctx context.Context, subscriptions ...Subscription) (Offsets, error)
	// Ends returns the offset that the next record of each partition will get.
	Ends(ctx context.Context, subscriptions ...Subscription) (Offsets, error)
	// Read passes the handler a topic's records from some offsets on, and before others. It belongs to no group.
	Read(ctx context.Context, topic message.Topic, from, before Offsets, handle Handler) error
}
