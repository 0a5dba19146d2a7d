package payment

import (
	"context"
	"iter"
	"time"

	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

func operationOf(row *step.Row) ledger.Operation {
	return ledger.OperationOf(&row.Record, row.Provider, ledger.Amount{Minor: row.Amount.Minor, Tax: row.Tax})
}

// writeJournal adds the movements that a row's facts stand for, from the given index on.
func writeJournal(b *engine.Batch, row *step.Row, from int) {
	if from < len(row.Journal) && row.Purchase != nil {
		appendAll(b, operationOf(row).Transactions(from))
	}
}

func appendAll(b *engine.Batch, transactions []ledger.Transaction) {
	for i := range transactions {
		Transactions.Append(b.Rows, &transactions[i])
	}
}

// FillJournal returns once the journal has the movements of the payments that the first release stored.
func (s *Service) FillJournal(ctx context.Context) error {
	if s.journalFilled.Load() {
		return nil
	}
	err := engine.Backfill(ctx, s.engine, engine.BackfillSpec[step.Row]{
		Name: "transactions", Table: Payments.Table,
		Visit: func(b *engine.Batch, row *step.Row) { writeJournal(b, row, 0) },
	})
	s.journalFilled.Store(err == nil)
	return err
}

// Filter picks transactions. Its zero value picks all.
type Filter struct {
	// From is inclusive and To is not.
	From, To          time.Time
	OrderID, Currency string
}

func (f Filter) conditions() []store.Condition {
	conditions := store.Period("time", f.From, f.To)
	if f.Currency != "" {
		conditions = append(conditions, store.TextIs("currency", store.Equal, f.Currency))
	}
	return conditions
}

// List returns a page of the journal, oldest first.
func (s *Service) List(ctx context.Context, filter Filter, after store.Cursor, limit int) (store.Page[ledger.Transaction], error) {
	if err := s.FillJournal(ctx); err != nil {
		return store.Page[ledger.Transaction]{}, err
	}
	query := store.Query{Index: byTime, Where: filter.conditions(), After: after, Limit: limit}
	if filter.OrderID != "" {
		return Transactions.PageUnder(ctx, s.engine.Reader(), filter.OrderID, query)
	}
	return Transactions.Page(ctx, store.Reporting(s.engine.Store), query)
}

// Between yields the transactions of a period, oldest first. Call FillJournal before.
func (s *Service) Between(ctx context.Context, from, to time.Time) iter.Seq2[*ledger.Transaction, error] {
	return Transactions.All(ctx, store.Reporting(s.engine.Store), store.Query{Index: byTime, Where: store.Period("time", from, to)})
}

// Of returns the checkout's row of an order's payment, or nil.
func (s *Service) Of(ctx context.Context, orderID string) (*step.Row, error) {
	rows, err := Payments.Find(ctx, s.engine.Reader(), orderID)
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], nil
}
