package api

import (
	"cmp"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/domain/invoice"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/tax"
)

// This file has the columns of the CSV files of the books.

// byteOrderMark makes Excel read a file as UTF-8.
const byteOrderMark = "\ufeff"

// sheet says how items become the rows of a CSV file.
type sheet[T any] struct {
	header string
	rows   func(T) [][]string
}

// write writes the items as CSV for a spreadsheet. It writes nothing if the first item cannot be read.
func (s sheet[T]) write(w io.Writer, items iter.Seq2[T, error]) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	err := out.Write(strings.Split(byteOrderMark+s.header, ","))
	for item, readErr := range items {
		if readErr != nil || err != nil {
			return cmp.Or(readErr, err)
		}
		for _, row := range s.rows(item) {
			err = cmp.Or(err, out.Write(row))
		}
	}
	out.Flush()
	return out.Error()
}

// journalSheet has a row for each transaction. The last column is the day, which a spreadsheet can sort and group by.
var journalSheet = sheet[Transaction]{
	"id,time,orderId,orderReference,kind,amount,tax,currency,provider,providerReference,date",
	func(t Transaction) [][]string {
		return [][]string{{
			asText(t.ID), t.Time.Format(time.RFC3339Nano), asText(t.OrderID), asText(t.OrderReference), string(t.Kind),
			t.Amount.String(), t.Tax.String(), t.Currency, t.Provider, asText(t.ProviderReference), t.Time.Format(time.DateOnly),
		}}
	},
}

// documentSheet has a row for each tax rate of each document, so that every column of money can be added up.
var documentSheet = sheet[*invoice.Document]{
	"number,kind,date,issuedAt,orderId,orderReference,invoice,reason,country,buyerTaxId,currency,rate,net,tax,total",
	func(d *invoice.Document) (rows [][]string) {
		taxes := d.Taxes
		if len(taxes) == 0 {
			taxes = []tax.AtRate{{Net: d.Total, Tax: d.Total}} // The invoice of a free order needs a row too, or its number would be missing.
		}
		for _, at := range taxes {
			rows = append(rows, []string{
				d.Number, string(d.Kind), d.Date, d.IssuedAt.Format(time.RFC3339Nano), asText(d.OrderID), asText(d.OrderReference), d.Invoice,
				string(d.Reason), d.TaxCountry, asText(cmp.Or(d.Buyer, new(invoice.Buyer)).TaxID), d.Currency, string(at.Rate),
				at.Net.String(), at.Tax.String(), money.Decimal{Units: at.Net.Units + at.Tax.Units, Scale: d.Total.Scale}.String(),
			})
		}
		return rows
	},
}

// taxSheet has a row for each country, rate and currency.
var taxSheet = sheet[invoice.TaxTotal]{
	"country,rate,currency,net,tax",
	func(t invoice.TaxTotal) [][]string {
		return [][]string{{t.Country, string(t.Rate), t.Currency, t.Net.String(), t.Tax.String()}}
	},
}

// payoutSheet has a row for each payout.
var payoutSheet = sheet[Payout]{
	"id,time,provider,reference,status,currency,amount,gross,fees,unexplained,movementCount,date",
	func(p Payout) [][]string {
		return [][]string{{
			asText(p.ID), p.Time.Format(time.RFC3339Nano), p.Provider, asText(p.Reference), string(p.Status), p.Currency, p.Amount.String(),
			p.Gross.String(), p.Fees.String(), p.Unexplained.String(), strconv.Itoa(p.MovementCount), p.Time.Format(time.DateOnly),
		}}
	},
}

// payoutMovementSheet has a row for each movement of each payout.
var payoutMovementSheet = sheet[PayoutMovement]{
	"payout,time,kind,orderId,reference,amount,currency,settledAmount,fee,net,settledCurrency,date",
	func(m PayoutMovement) [][]string {
		return [][]string{{
			asText(m.Payout), m.Time.Format(time.RFC3339Nano), string(m.Kind), asText(m.OrderID), asText(m.Reference), m.Amount.String(),
			m.Currency, m.SettledAmount.String(), m.Fee.String(), m.Net.String(), m.SettledCurrency, m.Time.Format(time.DateOnly),
		}}
	},
}

// postingSheet has a row for each posting.
var postingSheet = sheet[PostedEntry]{
	"date,entry,account,amount,currency,orderReference,orderId",
	func(e PostedEntry) (rows [][]string) {
		for _, p := range e.Postings {
			rows = append(rows, []string{e.Date, asText(e.Entry), p.Account, p.Amount.String(), p.Currency, asText(e.OrderReference), asText(e.OrderID)})
		}
		return rows
	},
}

// asText puts an apostrophe before text that a spreadsheet would run as a formula.
func asText(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r\n＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
