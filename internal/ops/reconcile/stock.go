package reconcile

import (
	"context"
	"iter"

	"ordersaga/internal/domain/books"
	stock "ordersaga/internal/domain/inventory"
	"ordersaga/internal/service/inventory"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// takeStock holds each product against the other tables of the inventory's database.
func takeStock(ctx context.Context, snapshot store.Reader, report *books.Report) error {
	var stocktake books.Stocktake
	err := visitAll(inventory.Reservations.All(ctx, snapshot, store.Query{Omit: "journal"}), func(row *step.Row) {
		if reservation, taken := stock.ReservationOf(&row.Record, &row.Stock); taken {
			stocktake.Reservation(reservation)
		}
	})
	if err == nil {
		err = visitAll(inventory.Moves.All(ctx, snapshot, store.Query{}), stocktake.Move)
	}
	if err == nil {
		err = visitAll(inventory.Movements.All(ctx, snapshot, store.Query{}), stocktake.Movement)
	}
	if err == nil {
		err = visitAll(inventory.Products.All(ctx, snapshot, store.Query{}), stocktake.Product)
	}
	if err == nil {
		report.Violate(stocktake.Violations())
	}
	return err
}

func visitAll[R any](rows iter.Seq2[*R, error], visit func(*R)) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		visit(row)
	}
	return nil
}
