package message

// Topic names a stream of messages, before any prefix.
type Topic string

// The topics.
const (
	Orders            Topic = "orders"
	OrderEvents       Topic = "order-events"
	InventoryEvents   Topic = "inventory-events"
	PaymentEvents     Topic = "payment-events"
	ShippingEvents    Topic = "shipping-events"
	FraudEvents       Topic = "fraud-events"
	InventoryCommands Topic = "inventory-commands"
	PaymentCommands   Topic = "payment-commands"
	ShippingCommands  Topic = "shipping-commands"
)

var eventTopics = map[Step]Topic{Inventory: InventoryEvents, Payment: PaymentEvents, Shipping: ShippingEvents}

var topicServices = map[Topic]struct{ publisher, owner string }{
	Orders:            {"orders", "orders"},
	OrderEvents:       {"orders", "orders"},
	InventoryEvents:   {"inventory", "orders"},
	PaymentEvents:     {"payment", "orders"},
	ShippingEvents:    {"shipping", "orders"},
	FraudEvents:       {"fraud", "orders"},
	InventoryCommands: {"orders", "inventory"},
	PaymentCommands:   {"orders", "payment"},
	ShippingCommands:  {"orders", "shipping"},
}

// Topics lists every topic but those of dead letters.
func Topics() []Topic {
	return []Topic{
		Orders, OrderEvents, InventoryEvents, PaymentEvents, ShippingEvents, FraudEvents,
		InventoryCommands, PaymentCommands, ShippingCommands,
	}
}

// Publisher names the service that writes to the topic.
func (t Topic) Publisher() string { return topicServices[t].publisher }

// Owner names the one service that parks the topic's malformed records. Other readers skip them.
// A topic of dead letters has no owner.
func (t Topic) Owner() string { return topicServices[t].owner }

// DeadLetters is where copies of the topic's parked records go.
func (t Topic) DeadLetters() Topic { return t + ".dlq" }
