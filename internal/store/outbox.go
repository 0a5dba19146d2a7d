package store

import "time"

// OutboxRow is a row of the outbox: the messages of one commit, a line of JSON each. A row per commit
// and not per message makes the outbox nearly free.
type OutboxRow struct {
	ID        int64
	CreatedAt time.Time
	Messages  int
	Payload   string
}

// Outbox is in every service's schema.
var Outbox = NewTable("outbox",
	plain(Column{Name: "id", Kind: KindSerial},
		func(p *OutboxRow) Value { return Value{Int: p.ID} },
		func(p *OutboxRow, v Value) { p.ID = v.Int }),
	Time("created_at", func(p *OutboxRow) *time.Time { return &p.CreatedAt }),
	Int("messages", func(p *OutboxRow) *int { return &p.Messages }),
	Text("payload", func(p *OutboxRow) *string { return &p.Payload }),
)
