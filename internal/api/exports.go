package api

import (
	"context"
	"io"
	"iter"

	"ordersaga/internal/domain/invoice"
)

// This file says what each file of the books is read from. The command line's exports and the console's downloads are these files.

// Export is one file of the books. Of a query, every export uses the days. The journal also uses the order and the currency, and the
// documents use the order.
type Export interface {
	// WriteCSV writes the file. It writes nothing if the first item cannot be read.
	WriteCSV(ctx context.Context, books Books, query JournalQuery, w io.Writer) error
	// Each calls visit with each item of the file, until the first error.
	Each(ctx context.Context, books Books, query JournalQuery, visit func(item any) error) error
}

// The exports.
var (
	JournalExport = paged(journalSheet, func(ctx context.Context, books Books, query JournalQuery, paging Paging) (List[Transaction], error) {
		return books.Transactions(ctx, query, paging)
	})
	DocumentExport = paged(documentSheet, func(ctx context.Context, books Books, query JournalQuery, paging Paging) (List[*invoice.Document], error) {
		return books.Documents(ctx, DocumentQuery{Days: query.Days, OrderID: query.OrderID}, paging)
	})
	TaxExport = paged(taxSheet, func(ctx context.Context, books Books, query JournalQuery, _ Paging) (List[invoice.TaxTotal], error) {
		return books.TaxReport(ctx, query.Days)
	})
	PayoutExport = paged(payoutSheet, func(ctx context.Context, books Books, query JournalQuery, paging Paging) (List[Payout], error) {
		return books.Payouts(ctx, query.Days, paging)
	})
	PostingExport = paged(postingSheet, func(ctx context.Context, books Books, query JournalQuery, paging Paging) (List[PostedEntry], error) {
		return books.Postings(ctx, query.Days, paging)
	})
	PayoutMovementExport Export = export[PayoutMovement]{payoutMovementSheet, payoutMovements}
)

type export[T any] struct {
	sheet sheet[T]
	items func(context.Context, Books, JournalQuery) iter.Seq2[T, error]
}

// paged returns the export of every page of one list.
func paged[T any](s sheet[T], read func(context.Context, Books, JournalQuery, Paging) (List[T], error)) Export {
	return export[T]{s, func(ctx context.Context, books Books, query JournalQuery) iter.Seq2[T, error] {
		return All(func(paging Paging) (List[T], error) { return read(ctx, books, query, paging) })
	}}
}

func (e export[T]) WriteCSV(ctx context.Context, books Books, query JournalQuery, w io.Writer) error {
	return e.sheet.write(w, e.items(ctx, books, query))
}

func (e export[T]) Each(ctx context.Context, books Books, query JournalQuery, visit func(any) error) error {
	for item, err := range e.items(ctx, books, query) {
		if err == nil {
			err = visit(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// payoutMovements yields the movements of all payouts of a period, payout by payout.
func payoutMovements(ctx context.Context, books Books, query JournalQuery) iter.Seq2[PayoutMovement, error] {
	return func(yield func(PayoutMovement, error) bool) {
		for payout, err := range All(func(paging Paging) (List[Payout], error) { return books.Payouts(ctx, query.Days, paging) }) {
			if err != nil {
				yield(PayoutMovement{}, err)
				return
			}
			for movement, err := range All(func(paging Paging) (List[PayoutMovement], error) {
				full, err := books.Payout(ctx, payout.ID, query.Zone, paging)
				return List[PayoutMovement]{full.Movements, full.Next}, err
			}) {
				if !yield(movement, err) || err != nil {
					return
				}
			}
		}
	}
}
