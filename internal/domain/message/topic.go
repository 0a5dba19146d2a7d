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
	StepEvents        Topic = "step-events"
	StepCommands      Topic = "step-commands"
)

// DeadLetters is where copies of the topic's parked records go.
func (t Topic) DeadLetters() Topic { return t + ".dlq" }
