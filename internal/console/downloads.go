package console

import (
	"fmt"
	"net/http"

	"ordersaga/internal/api"
)

// download is one of the CSV files of a period. The command `ordersaga export` writes the same files.
type download struct {
	Name, Title, About string
	export             api.Export
}

var downloads = []download{
	{"postings", "Postings", "Double-entry rows for an accounting system", api.PostingExport},
	{"documents", "Invoices and credit notes", "A row for each tax rate of each document", api.DocumentExport},
	{"tax", "Tax report", "By country, rate and currency", api.TaxExport},
	{"journal", "Money journal", "Each charge, refund and chargeback", api.JournalExport},
	{"payouts", "Payouts", "Each transfer to the bank, with its fees", api.PayoutExport},
	{"payout-movements", "Movements of the payouts", "What makes up each payout", api.PayoutMovementExport},
}

func (c *console) download(r *request, d download) (view, error) {
	period, err := c.periodIn(r, "Today")
	api.TakeAnyTime(r.w)
	if err != nil {
		return view{}, err
	}
	r.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	r.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s-to-%s.csv"`, d.Name, period.First, period.Last))
	if err := d.export.WriteCSV(r.Context(), c.server, api.JournalQuery{Days: period.days()}, r.w); err != nil {
		c.server.Log.Warn("a download broke off", "file", d.Name, "error", err)
		panic(http.ErrAbortHandler) // The browser must not take half a file for a whole one.
	}
	return sent, nil
}
