package reconcile

import (
	"context"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
)

// totalsAtOnce is how many hourly totals are enough to be worth a query. An hour is never split, so there may be more.
const totalsAtOnce = 1000

// recountSales compares the hourly totals with the sales that they sum. Both are written in one transaction, so
// within one snapshot they agree under any traffic. It goes some hours at a time, to hold few totals at once.
func recountSales(ctx context.Context, snapshot store.Reader, report *books.Report) error {
	var recount books.Recount
	var from, lastHour time.Time
	compareUpTo := func(to time.Time) error {
		for total, err := range sales.Totals(ctx, snapshot, from, to) {
			if err != nil {
				return err
			}
			recount.Total(total)
		}
		report.Violate(recount.Violations())
		recount, from = books.Recount{}, to
		return nil
	}
	for sale, err := range sales.OldestFirst(ctx, snapshot) {
		if err != nil {
			return err
		}
		hour := sale.Time.Truncate(time.Hour)
		if hour.After(lastHour) && recount.Len() >= totalsAtOnce {
			if err := compareUpTo(hour); err != nil {
				return err
			}
		}
		lastHour = hour
		recount.Sale(sale)
	}
	return compareUpTo(time.Time{})
}
