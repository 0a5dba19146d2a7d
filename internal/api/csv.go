package api

import (
	"cmp"
	"encoding/csv"
	"io"
	"iter"
	"strings"
	"time"
)

// byteOrderMark makes Excel read a file as UTF-8.
const byteOrderMark = "\ufeff"

var journalHeader = []string{
	byteOrderMark + "id", "time", "orderId", "orderReference", "kind", "amount", "tax", "currency", "provider", "providerReference", "date",
}

// WriteJournal writes transactions as CSV for a spreadsheet. The last column is the day, which a spreadsheet can sort and group by.
// It writes nothing if the first transaction cannot be read.
func WriteJournal(w io.Writer, transactions iter.Seq2[Transaction, error]) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	err := out.Write(journalHeader)
	for t, readErr := range transactions {
		if readErr != nil || err != nil {
			return cmp.Or(readErr, err)
		}
		err = out.Write([]string{
			asText(t.ID), t.Time.Format(time.RFC3339Nano), asText(t.OrderID), asText(t.OrderReference), string(t.Kind),
			t.Amount.String(), t.Tax.String(), t.Currency, t.Provider, asText(t.ProviderReference), t.Time.Format(time.DateOnly),
		})
	}
	out.Flush()
	return out.Error()
}

// asText puts an apostrophe before text that a spreadsheet would run as a formula.
func asText(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r\n＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
