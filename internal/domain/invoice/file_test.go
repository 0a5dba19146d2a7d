package invoice_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/invoice"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/posting"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
)

// lampAndBook is a lamp for 120.00 at 20% and a book for 100.00 at 0%.
const lampAndBook = `"items":[{"sku":"LAMP","quantity":1,"unitPrice":100,"tax":20,"taxRate":20},{"sku":"BOOK","quantity":1,"unitPrice":100,"taxRate":0}]`

// sale is an order that is paid and dispatched, with its documents.
type sale struct {
	rapid.TB
	bought    purchase.Purchase
	ledger    payment.Ledger
	entries   []*aftersale.Entry
	file      invoice.File
	documents []*invoice.Document
}

func sell(t rapid.TB, fields string) *sale {
	var draft purchase.Draft
	if err := json.Unmarshal([]byte(`{"customerId":"bob",`+fields+`}`), &draft); err != nil {
		t.Fatal(err)
	}
	bought, faults := draft.Check(func(string) (money.Currency, bool) { return money.Currency{Code: "GBP", Digits: 2}, true })
	if faults = append(faults, bought.CheckTaxes()...); len(faults) > 0 {
		t.Fatal(faults)
	}
	total := aftersale.AmountOf(bought.Worth().Sum())
	s := &sale{TB: t, bought: bought, ledger: payment.Ledger{{
		Payment: payment.First, Kind: payment.Charge, Amount: total, Outcomes: []payment.Outcome{{Status: payment.Succeeded, Moved: total}},
	}}}
	s.issue(invoice.First("1", &s.bought, time.UTC))
	return s
}

func (s *sale) issue(d *invoice.Document) {
	d.Number, s.documents = fmt.Sprint(len(s.documents)), append(s.documents, d)
}

func (s *sale) account() *aftersale.Account {
	a := aftersale.Open(&s.bought, s.ledger, true)
	for i, entry := range s.entries {
		a.Enter(fmt.Sprint(i), entry)
	}
	return a
}

// enter returns the documents that an entry causes.
func (s *sale) enter(entry *aftersale.Entry) []*invoice.Document {
	before := len(s.documents)
	if s.entries = append(s.entries, entry); entry.Problem() != "" {
		s.Fatalf("%+v %s", entry, entry.Problem())
	} else if invoice.NeedsDocument(entry) {
		s.file.Note(invoice.Change{Part: fmt.Sprint(len(s.entries)), Entry: entry})
		s.file.Follow(s.documents[0], s.issue)
	}
	return s.documents[before:]
}

// ask carries out a request. It returns no documents if the request is refused.
func (s *sale) ask(request aftersale.Request) []*invoice.Document {
	plan, err := s.account().Plan(fmt.Sprint(len(s.entries)), request, time.Time{})
	if err != nil {
		return nil
	}
	if s.ledger = append(s.ledger, plan.Operations...); plan.Entry == nil {
		return nil
	}
	return s.enter(plan.Entry)
}

// giveUp corrects the latest entry.
func (s *sale) giveUp(minor int64) []*invoice.Document {
	return s.enter(s.account().Correction("", s.entries[len(s.entries)-1], minor))
}

func (s *sale) expect(documents []*invoice.Document, want ...string) {
	s.Helper()
	var got []string
	for _, d := range documents {
		var lines []string
		for _, line := range d.Lines {
			lines = append(lines, fmt.Sprint(strings.TrimSpace(string(line.Kind)+" "+line.SKU), " ", line.AtRate))
		}
		got = append(got, fmt.Sprint(d.Kind, " for ", d.Reason, ": ", strings.Join(lines, ", ")))
	}
	if !slices.Equal(got, want) {
		s.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func returnOf(lines ...int) (request aftersale.Request) {
	for _, line := range lines {
		request.Kind, request.Lines = aftersale.Return, append(request.Lines, aftersale.Units{Line: line, Quantity: 1})
	}
	return request
}

func TestAReturnAfterARefundForTheWholeOrderIsCreditedAtTheRateOfItsGoods(t *testing.T) {
	s := sell(t, lampAndBook)
	s.expect(s.ask(aftersale.Request{Kind: aftersale.Refund, Amount: "22"}), "credit-note for refund: other {20 10.00 2.00}, other {0 10.00 0.00}")
	s.expect(s.ask(returnOf(1)),
		"invoice for correction: other {20 10.00 2.00}", "credit-note for correction: other {0 12.00 0.00}",
		"credit-note for return: goods LAMP {20 100.00 20.00}")
	s.expect(s.ask(returnOf(2)), "credit-note for return: goods BOOK {0 78.00 0.00}")
}

func TestAReturnThatItsRateStillCoversHasOneCreditNote(t *testing.T) {
	s := sell(t, lampAndBook+`,"charges":[{"kind":"shipping","amount":50,"tax":10,"taxRate":20}]`)
	s.ask(aftersale.Request{Kind: aftersale.Refund, Amount: "28"})
	s.expect(s.ask(returnOf(1)), "credit-note for return: goods LAMP {20 100.00 20.00}")
}

func TestTheCorrectionOfAReturnIsForTheReturnedGoods(t *testing.T) {
	s := sell(t, lampAndBook)
	s.ask(returnOf(1, 2))
	s.expect(s.giveUp(11000), "invoice for correction: goods LAMP {20 50.00 10.00}, goods BOOK {0 50.00 0.00}")
}

func TestTheCorrectionOfADebtIsForTheGoodsThatCameBackDuringADispute(t *testing.T) {
	s := sell(t, lampAndBook+`,"charges":[{"kind":"shipping","amount":5,"tax":1,"taxRate":20}]`)
	s.ask(aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping})
	s.ask(aftersale.Request{Kind: aftersale.Chargeback, Amount: "220", Reference: "dp_1"})
	s.ask(returnOf(2))
	s.expect(s.enter(s.account().Correction("", nil, 10000)), "invoice for correction: goods BOOK {0 100.00 0.00}")
}

func TestEachCreditKeepsToTheRatesOfWhatItNamesAndItsCorrectionUndoesItsPostings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pounds := func(label string, most int64) money.Decimal {
			return money.Decimal{Units: rapid.Int64Range(1, most).Draw(t, label), Scale: 2}
		}
		priced := func(field string, units int64) string {
			price, rate := pounds("price", 5000), rapid.SampledFrom([]money.Optional{"0", "5.5", "20"}).Draw(t, "rate")
			return fmt.Sprintf(`"%s":%s,"taxRate":%s,"tax":%s}`, field, price, rate, money.Decimal{Units: tax.Down.On(units*price.Units, rate, false), Scale: 2})
		}
		line := func() string { return `{"sku":"A","quantity":2,` + priced("unitPrice", 2) }
		s := sell(t, `"items":[`+line()+","+line()+","+line()+`],"charges":[{"kind":"shipping",`+priced("amount", 1)+`]`)
		s.ask(aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(pounds("goodwill", s.bought.Total.Units))})
		for range rapid.IntRange(1, 6).Draw(t, "requests") {
			position := rapid.IntRange(1, 3).Draw(t, "line")
			request, rate := returnOf(position), s.bought.Items[position-1].TaxRate
			switch rapid.IntRange(0, 4).Draw(t, "kind") {
			case 0:
				request = aftersale.Request{Kind: aftersale.Refund, Line: position}
			case 1:
				request, rate = aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping}, s.bought.Charges[0].TaxRate
			case 2:
				request.Fee = money.Given(pounds("fee", 300))
			}
			documents := s.ask(request)
			if len(documents) == 0 {
				continue
			}
			note := documents[len(documents)-1]
			if len(note.Taxes) != 1 || note.Taxes[0].Rate != rate || note.Total.Units != s.entries[len(s.entries)-1].Minor() {
				t.Fatalf("%+v at %s%% has the credit note %+v", request, rate, note)
			}
			if rapid.Bool().Draw(t, "given up") {
				documents = slices.Concat(documents, s.giveUp(note.Total.Units))
				expectNothingPosted(t, documents)
			}
		}
		var sum tax.ByRate
		for _, d := range s.documents {
			if sum = sum.Plus(d.Signed()); sum.Negative() {
				t.Fatalf("document %s leaves %v", d.Number, sum)
			}
		}
		if worth := s.account().WorthByRate(); !slices.Equal(sum, worth) {
			t.Fatalf("the documents come to %v, and the order is worth %v", sum, worth)
		}
	})
}

func expectNothingPosted(t *rapid.T, documents []*invoice.Document) {
	balances := map[string]int64{}
	for _, d := range documents {
		for _, p := range posting.OfDocument(d).Postings {
			balances[p.Account] += p.Amount.Minor
		}
	}
	for _, balance := range balances {
		if balance != 0 {
			t.Fatalf("a credit and its correction leave %v", balances)
		}
	}
}
