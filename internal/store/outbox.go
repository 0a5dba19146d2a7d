package store

import "time"

// Parcel is a row of the outbox: the messages of one commit, a line of JSON each. A row per commit
// and not per message makes the outbox nearly free.
type Parcel struct {
	ID        int64
	CreatedAt time.Time
	Messages  int
	Payload   string
}

// Outbox is in every service's schema.
var Outbox = NewTable("outbox",
	plain(Column{Name: "id", Kind: KindSerial},
		func(p *Parcel) Value { return Value{Int: p.ID} },
		func(p *Parcel, v Value) { p.ID = v.Int }),
	Time("created_at", func(p *Parcel) *time.Time { return &p.CreatedAt }),
	Int("messages", func(p *Parcel) *int { return &p.Messages }),
	Text("payload", func(p *Parcel) *string { return &p.Payload }),
)
