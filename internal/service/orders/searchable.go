package orders

import (
	"context"
	"slices"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file reads from stored orders what their signature records.

// soldLines has just the SKUs of an order's lines and additions, which decode much faster than the order does.
type soldLines struct {
	ID         string
	Items      []soldLine
	AfterSales []soldEntry
}

type soldEntry struct {
	Entry struct {
		Added struct {
			Items []soldLine `json:"items"`
		} `json:"added"`
	} `json:"entry"`
}

type soldLine struct {
	SKU string `json:"sku"`
}

// terms includes the SKUs of additions that failed. A search tests each order that a signature lets through, so that does no harm.
func (o *soldLines) terms() (terms []term) {
	lines := o.Items
	for _, sale := range o.AfterSales {
		lines = append(lines, sale.Entry.Added.Items...)
	}
	for _, line := range lines {
		terms = append(terms, skuTerms(line.SKU)...)
	}
	return terms
}

// linesOfOrders only decodes: its row is made of three cells of a stored order.
var linesOfOrders = store.NewTable("orders",
	store.Text("order_id", func(o *soldLines) *string { return &o.ID }),
	store.JSON("items", func(o *soldLines) *[]soldLine { return &o.Items }),
	store.JSON("after_sale", func(o *soldLines) *[]soldEntry { return &o.AfterSales }),
)

// readSearchables returns the orders of a span, oldest first.
func readSearchables(ctx context.Context, snapshot store.Reader, of span) (orders []searchable, _ error) {
	placedAt, items, afterSale := Orders.Position("placed_at"), Orders.Position("items"), Orders.Position("after_sale")
	var searched []int
	for _, column := range searchedColumns {
		searched = append(searched, Orders.Position(column))
	}
	query := store.Query{
		Index: byTime, Where: of.placed(), Limit: engine.DefaultMaxBatch, MaxBytes: store.PageBytes,
		Only: slices.Concat(searchedColumns, []string{"placed_at", "items", "after_sale"}),
	}
	for {
		rows, err := snapshot.Scan(ctx, Orders.Spec, query)
		if err != nil || len(rows) == 0 {
			return orders, err
		}
		for _, row := range rows {
			o := searchable{placedAt: row[placedAt].Int, texts: make([]string, len(searched))}
			for i, position := range searched {
				o.texts[i] = store.FoldCase(row[position].Text)
			}
			decoded, err := linesOfOrders.Decode([]store.Row{{row[0], row[items], row[afterSale]}})
			if o.damaged = err != nil; !o.damaged {
				o.skuTerms = decoded[0].terms()
			}
			orders = append(orders, o)
		}
		query.After = Orders.CursorAt(byTime, rows[len(rows)-1])
	}
}
