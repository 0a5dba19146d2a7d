package store

import "time"

// OutboxRow is a row of the outbox: the messages of one commit, a line of JSON each. With a row for
// each commit, and not for each message, the outbox adds one insert to a whole batch.
type OutboxRow struct {
	ID        int64
	CreatedAt time.Time
	Messages  int
	Payload   string
}

// Outbox is in every service's schema.
var Outbox = NewTable("outbox",
	plain(Column{Name: "id", Kind: KindSerial},
		func(r *OutboxRow) Value { return Value{Int: r.ID} },
		func(r *OutboxRow, v Value) { r.ID = v.Int }),
	Time("created_at", func(r *OutboxRow) *time.Time { return &r.CreatedAt }),
	Int("messages", func(r *OutboxRow) *int { return &r.Messages }),
	Text("payload", func(r *OutboxRow) *string { return &r.Payload }),
)
