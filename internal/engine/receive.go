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

// reading is what a service takes from the bus.
type reading struct {
	types  map[message.Type]bool
	handle func(*message.Message) *Task
	// erasure is the type from which the service learns that an order has been erased. It is never given to handle.
	erasure message.Type
}

// Read names the types that the service acts on. Handle returns nil for a message that it can
// ignore without a look at the database. It must not change the message.
func (e *Engine) Read(types []message.Type, handle func(*message.Message) *Task) {
	e.reading = reading{types: map[message.Type]bool{}, handle: handle}
	for _, t := range types {
		e.reading.types[t] = true
	}
	e.reading.erasure = erasureTypeBeside(types)
	e.reading.types[e.reading.erasure] = true
}

// Listen is Read for a service that no order waits for, so that it may take its time under load.
func (e *Engine) Listen(types []message.Type, handle func(*message.Message) *Task) {
	e.Read(types, handle)
	e.PauseUnderLoad()
}

// PauseUnderLoad has the service wait for bus.Pause after each delivery. More messages about one order then meet in one batch,
// and the order's rows are written once for all of them.
func (e *Engine) PauseUnderLoad() { e.pauses = true }

// Subscription is the topics of the types that the service reads, and those that it owns.
func (e *Engine) Subscription() bus.Subscription {
	var read []message.Topic
	for t := range e.reading.types {
		read = append(read, saga.TopicsOf(t)...)
	}
	topics := slices.DeleteFunc(saga.Topics(e.DeclaredSteps), func(topic message.Topic) bool {
		return saga.Owner(topic) != e.Name() && !slices.Contains(read, topic)
	})
	return bus.Subscription{Group: e.Name(), Topics: topics, StoreID: e.StoreID, Takeover: e.Takeover, Pauses: e.pauses}
}

// Receive is the service's bus.Handler: it returns nil only once the records' effects are durable.
func (e *Engine) Receive(ctx context.Context, records []bus.Record) error {
	pointers := make([]*bus.Record, len(records))
	for i := range records {
		pointers[i] = &records[i]
	}
	return e.receive(ctx, pointers)
}

// receive does not change the records, which other services may be reading.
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
	// Erasures come first, so that no call which follows one is sent with the customer's data.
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
	return e.submit(ctx, tasks)
}

// interpret returns nil for a record that asks nothing of the service. After an error the record must be held.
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

// skip passes over a record that the service cannot read. The topic's owner keeps it as a dead letter,
// whose replay reaches every reader.
func (e *Engine) skip(record *bus.Record, cause error) {
	// The line comes ever more rarely, so that a flood of such records cannot fill a disk.
	if count := e.skipped.Add(1); count&(count-1) == 0 {
		e.Log.Warn("a record could not be read, and is left to the dead letters of its topic's owner", "topic", record.Topic,
			"partition", record.Partition, "offset", record.Offset, "skipped", count, "reason", validate.Clean(cause.Error(),
				maxReasonBytes))
	}
}

// Skipped counts the records that the service could not read, and left to their topic's owner.
func (e *Engine) Skipped() int64 { return e.skipped.Load() }
