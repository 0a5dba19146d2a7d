package payment

import (
	"context"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// This file has what the comparison with the provider's records needs of the service.

// Concerns reports a transaction that the service's provider may have a record of.
func (s *Service) Concerns(t *ledger.Transaction) bool {
	return t.Provider == s.kind || t.Provider == ledger.ByHand
}

// Expected returns, from one snapshot, all that the provider should have or may have for an order, and when that was placed.
func (s *Service) Expected(ctx context.Context, orderID string) (expected []books.Expected, placedAt time.Time, err error) {
	mayHave := func(row *step.Row, kind call.MovementKind, minor int64) {
		if underWay := !row.Schedule.DueAt.IsZero(); underWay {
			movement := call.Movement{Kind: kind, OrderID: orderID, Amount: row.Amount}
			movement.Amount.Minor = minor
			expected = append(expected, books.Expected{Movement: movement, Optional: true})
		}
	}
	err = s.engine.Store.View(ctx, func(snapshot store.Reader) error {
		paid, err := Payments.Find(ctx, snapshot, orderID)
		if len(paid) == 0 || paid[0].Purchase == nil {
			return err
		}
		row := paid[0]
		if placedAt = row.Purchase.PlacedAt; !row.State.Holds() && row.State != participant.Undone {
			mayHave(row, call.MovementCharge, row.Amount.Minor)
		} else if refund := row.Balance.Cancellation; refund != nil {
			mayHave(row, call.MovementRefund, refund.Minor)
		}
		for kind, table := range map[call.MovementKind]step.RemoteTable{call.MovementRefund: Refunds, call.MovementCharge: Captures} {
			for row, err := range table.All(ctx, snapshot, store.Query{Where: table.Under(orderID), Omit: "purchase"}) {
				if err != nil {
					return err
				}
				mayHave(row, kind, row.Amount.Minor)
			}
		}
		for t, err := range Transactions.All(ctx, snapshot, store.Query{Where: Transactions.Under(orderID)}) {
			if err != nil {
				return err
			}
			if s.Concerns(t) {
				expected = append(expected, books.Expected{Movement: t.Movement(), Optional: t.Provider == ledger.ByHand})
			}
		}
		return nil
	})
	return expected, placedAt, err
}

type verdictRow struct {
	Provider string
	books.Verdict
}

// verdicts has a row for each kind of provider that the journal has been compared with on a schedule.
var verdicts = store.NewTable("provider_verdicts",
	store.Text("provider", func(v *verdictRow) *string { return &v.Provider }),
	store.JSON("verdict", func(v *verdictRow) *books.Verdict { return &v.Verdict }),
).AddedBy(2)

// Verdict returns the result of the latest scheduled comparison, or nil.
func (s *Service) Verdict(ctx context.Context) (*books.Verdict, error) {
	rows, err := verdicts.Find(ctx, s.engine.Reader(), s.kind)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0].Verdict, nil
}

// KeepVerdict replaces the verdict.
func (s *Service) KeepVerdict(ctx context.Context, verdict books.Verdict) error {
	return s.engine.Do(ctx, "keep the provider's verdict", &engine.Task{
		Need:   func(b *engine.Batch) { verdicts.Need(b.Rows, s.kind) },
		Decide: func(b *engine.Batch) { verdicts.Put(b.Rows, &verdictRow{s.kind, verdict}) },
	})
}
