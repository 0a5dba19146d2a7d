package engine

import (
	"context"
	"slices"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/wire"
)

// reading is what a service takes from the bus.
type reading struct {
	types  map[message.Type]bool
	handle func(*message.Message) *Task
}

// Read names the types that the service acts on. Handle returns nil for a message that it can
// ignore without a look at the database. It must not change the message.
func (e *Engine) Read(types []message.Type, handle func(*message.Message) *Task) {
	e.reading = reading{types: map[message.Type]bool{}, handle: handle}
	for _, t := range types {
		e.reading.types[t] = true
	}
}

// Subscription is the topics of the types that the service reads, and those that it owns.
func (e *Engine) Subscription() bus.Subscription {
	var read []message.Topic
	for t := range e.reading.types {
		read = append(read, t.Topics()...)
	}
	return bus.Subscription{Group: e.Name(), Topics: slices.DeleteFunc(message.Topics(), func(topic message.Topic) bool {
		return topic.Owner() != e.Name() && !slices.Contains(read, topic)
	})}
}

// Receive is the service's bus.Handler: it returns nil only once the records' effects are durable.
func (e *Engine) Receive(ctx context.Context, records []bus.Record) error {
	tasks := make([]*Task, 0, len(records))
	for i := range records {
		if task := e.interpret(&records[i]); task != nil {
			tasks = append(tasks, task)
		}
	}
	return e.submit(ctx, tasks)
}

func (e *Engine) interpret(record *bus.Record) *Task {
	m := record.Message
	if m == nil {
		owned := record.Topic.Owner() == e.Name()
		if declared := record.Header(bus.TypeHeader); !owned && declared != nil && !e.reading.types[message.Type(declared)] {
			return nil
		}
		var err error
		if m, err = wire.ParseMessage(record.Topic, record.Value, e.Currencies); err != nil && owned {
			return e.park(record, err.Error())
		} else if err != nil {
			return nil
		}
		if m.Type == message.OrderRequested {
			m.PlacedAt = record.Time.UTC()
		}
	}
	if !e.reading.types[m.Type] {
		return nil
	}
	task := e.reading.handle(m)
	if task != nil {
		task.name, task.trace, task.orderID, task.record = string(m.Type), m.Trace, m.OrderID, record
	}
	return task
}
