package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/domain/validate"
	"ordersaga/internal/wire"
)

// reading holds the message types that a service reads, and its handler for them.
type reading struct {
	types  map[message.Type]bool
	handle func(*message.Message) *Task
	// erasure is the message type that announces an erased order. The engine handles that type itself, and never passes it to handle.
	erasure message.Type
}

// Read sets the message types that the service acts on, and their handler. The handler returns nil for a message that it can ignore without
// reading the database. It must not change the message, which other services may share.
func (e *Engine) Read(types []message.Type, handle func(*message.Message) *Task) {
	e.reading = reading{types: map[message.Type]bool{}, handle: handle}
	for _, t := range types {
		e.reading.types[t] = true
	}
	e.reading.erasure = erasureTypeFor(types)
	e.reading.types[e.reading.erasure] = true
}

// Listen is Read for services such as sales and notification, which may lag because checkout does not wait for them. Under load they
// pause after each delivery.
func (e *Engine) Listen(types []message.Type, handle func(*message.Message) *Task) {
	e.Read(types, handle)
	e.listens = true
}

// Subscription returns the service's subscription. It covers the topics of the types that the service reads, and the topics that the
// service owns, since a topic's owner parks its malformed records.
func (e *Engine) Subscription() bus.Subscription {
	var read []message.Topic
	for t := range e.reading.types {
		read = append(read, saga.TopicsOf(t)...)
	}
	topics := slices.DeleteFunc(saga.Topics(e.DeclaredSteps), func(topic message.Topic) bool {
		return saga.Owner(topic) != e.Name() && !slices.Contains(read, topic)
	})
	return bus.Subscription{Group: e.Name(), Topics: topics, StoreID: e.StoreID, Takeover: e.Takeover, Listens: e.listens}
}

// Receive is the service's bus.Handler: it returns nil only once the records' effects are durable.
func (e *Engine) Receive(ctx context.Context, records []bus.Record) error {
	pointers := make([]*bus.Record, len(records))
	for i := range records {
		pointers[i] = &records[i]
	}
	return e.receive(ctx, pointers)
}

// receive handles records and commits their effects. It must not change the records, which other services may be reading.
func (e *Engine) receive(ctx context.Context, records []*bus.Record) error {
	tasks := make([]*Task, 0, len(records))
	for _, record := range records {
		task, err := e.interpret(record)
		if err != nil {
			e.report(ctx, "reading", err)
			return err
		}
		if task != nil {
			tasks = append(tasks, task)
		}
	}
	// Carry out erasures first, so that no provider call caused by a later record is sent with the erased customer's data.
	if err := e.carryOutErasures(ctx, tasks); err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(task *Task) bool { return task.erasure != nil })
	for _, task := range tasks {
		if task.Prepare == nil {
			continue
		}
		if err := task.Prepare(ctx); err != nil {
			e.report(ctx, "database", err)
			return err
		}
	}
	if len(tasks) > e.MaxBatch {
		groupByOrder(tasks)
	}
	return e.submit(ctx, tasks)
}

// groupByOrder moves each order's tasks up to the order's first task, and keeps their sequence. A delivery that needs several batches
// then has all of an order's messages in one batch, so the order's rows are written once and not once a batch.
func groupByOrder(tasks []*Task) {
	first := make(map[string]int, len(tasks))
	for i, task := range slices.Backward(tasks) {
		first[task.orderID] = i
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int { return first[a.orderID] - first[b.orderID] })
}

// interpret turns a record into a task, or returns nil if the service has nothing to do for the record. An error means that a newer release
// wrote the record, which must then stay unacknowledged.
func (e *Engine) interpret(record *bus.Record) (*Task, error) {
	if e.superseded(record) {
		return nil, nil
	}
	m := record.Message
	if m == nil {
		owned, declared := saga.Owner(record.Topic) == e.Name(), message.Type(record.Header(bus.TypeHeader))
		if !owned && saga.Known(declared) && !e.reading.types[declared] {
			return nil, nil
		}
		var err error
		switch m, err = wire.ParseMessage(record.Topic, record.Value, e.Currencies); {
		case errors.Is(err, wire.ErrNewerFormat):
			return nil, fmt.Errorf("%s, partition %d, offset %d: %w", record.Topic, record.Partition, record.Offset, err)
		case err != nil && owned:
			return e.park(record, err.Error()), nil
		case err != nil:
			e.skip(record, err)
			return nil, nil
		case m.Type == message.OrderRequested:
			m.PlacedAt = writtenAt(record)
		}
	}
	if !e.reading.types[m.Type] {
		return nil, nil
	}
	if e.UpgradeMessage != nil {
		m = e.UpgradeMessage(m)
	}
	task := e.taskFor(m)
	if task != nil {
		task.name, task.trace, task.orderID, task.record = string(m.Type), m.Trace, m.OrderID, record
	}
	return task, nil
}

// skip counts and logs a malformed record on a topic that another service owns. The owner parks the record as a dead letter, and a replay
// of that dead letter reaches every reader, including this service.
func (e *Engine) skip(record *bus.Record, cause error) {
	// Log only the 1st, 2nd, 4th, 8th record and so on, so that a flood of malformed records cannot fill the disk.
	if count := e.skipped.Add(1); count&(count-1) == 0 {
		e.Log.Warn("a record could not be read and was skipped; the service that owns its topic keeps it as a dead letter",
			"topic", record.Topic, "partition", record.Partition, "offset", record.Offset, "skipped", count,
			"reason", validate.Clean(cause.Error(), maxReasonBytes))
	}
}

// Skipped counts the malformed records that the service has skipped because another service owns their topic. See skip.
func (e *Engine) Skipped() int64 { return e.skipped.Load() }
