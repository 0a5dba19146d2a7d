package engine

import (
	"context"
	"slices"
	"time"

	"ordersaga/internal/store"
	"ordersaga/internal/wire"
)

// erasedReason takes the place of a dead letter's reason, which may quote the record or a damaged row.
const erasedReason = "the reason was erased with the customer's data"

// orderID returns the order id that is named in the record's value, or else the record's key. The record may be malformed, so the result
// need not be a real order's id.
func (d *DeadLetter) orderID() string {
	if id := wire.OrderIDIn(d.Record.Value); id != "" {
		return id
	}
	return string(d.Record.Key)
}

// eraseLetter removes personal data from a dead letter. A valid message from one of ordersaga's services is made anonymous and keeps
// waiting, because it may still need to be replayed. Any other record is discarded.
func (e *Engine) eraseLetter(letter *DeadLetter, erasedAt time.Time) {
	record := &letter.Record
	m, err := wire.ParseMessage(record.Topic, record.Value, e.Currencies)
	if err == nil && !m.Foreign() {
		record.Value, err = wire.AppendMessage(nil, m.Anonymous(erasedAt))
	}
	if err != nil || m.Foreign() {
		letter.dropRecord()
	} else if !letter.ParkedAt.After(erasedAt) {
		letter.Reason = erasedReason
	}
}

func (e *Engine) eraseDeadLetters(ctx context.Context, erasures map[string]*Erasure) error {
	return e.editDeadLetters(ctx,
		func(letter *DeadLetter) bool { return erasures[letter.orderID()] != nil },
		func(letter *DeadLetter) { e.eraseLetter(letter, erasures[letter.orderID()].ErasedAt) })
}

// DiscardRecordsOf discards the waiting dead letters that other programs wrote about a customer, such as a malformed order.
func (e *Engine) DiscardRecordsOf(ctx context.Context, namesCustomer func(value []byte) bool) error {
	return e.editDeadLetters(ctx,
		func(letter *DeadLetter) bool {
			return letter.Record.Foreign() && namesCustomer(letter.Record.Value)
		},
		(*DeadLetter).dropRecord)
}

// editDeadLetters edits the waiting dead letters that picked selects. It scans all of them, as they have no index by order or customer.
func (e *Engine) editDeadLetters(ctx context.Context, picked func(*DeadLetter) bool, edit func(*DeadLetter)) error {
	var ids []string
	for letter, err := range DeadLetters.All(ctx, e.Reader(), store.Query{Index: DeadLettersWaiting}) {
		if err != nil {
			return err
		}
		if picked(letter) {
			ids = append(ids, letter.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := e.requestCompaction(ctx); err != nil {
		return err
	}
	slices.Sort(ids)
	return Edit(ctx, e, "erase a dead letter", DeadLetters, ids, func(b *Batch, _ string, letter *DeadLetter) {
		if stillWaits := !letter.ParkedAt.IsZero(); stillWaits {
			edit(letter)
			DeadLetters.Rewrite(b.Rows, letter)
		}
	})
}
