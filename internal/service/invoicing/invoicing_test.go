package invoicing_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/invoice"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/posting"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/tax"
	"ordersaga/internal/service"
	"ordersaga/internal/service/invoicing"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

// mixed is 24.00 at 20%, 10.50 at 5%, 3.30 without a rate, and 6.00 of shipping at 20%.
const mixed = `{"customerId":"bob","taxCountry":"gb","buyerTaxId":"GB999","billingAddress":"1 Mill Lane","items":[
	{"sku":"A","quantity":2,"unitPrice":10,"tax":4,"taxRate":20.0},{"sku":"B","quantity":1,"unitPrice":10,"tax":0.50,"taxRate":5},
	{"sku":"B","quantity":1,"unitPrice":3,"tax":0.30}],"charges":[{"kind":"shipping","amount":5,"tax":1,"taxRate":20}]}`

const firstInvoice = "INV-2030-000001 order 43.80 [{20 25.00 5.00} {5 10.00 0.50} { 3.00 0.30}]"

func documentsOf(s *inprocess.Shop, id string) []*invoice.Document {
	s.Helper()
	page, err := s.Invoicing.List(s.Context(), invoicing.Filter{OrderID: id}, nil, 1000)
	s.Must(err)
	return page.Items
}

func spell(s *inprocess.Shop, id string) string {
	s.Helper()
	var rows []string
	for _, d := range documentsOf(s, id) {
		rows = append(rows, fmt.Sprint(d.Number, " ", d.Reason, " ", d.Total, " ", d.Taxes))
	}
	return strings.Join(rows, "\n")
}

func report(s *inprocess.Shop, from, to time.Time) string {
	s.Helper()
	totals, err := s.Invoicing.TaxReport(s.Context(), from, to)
	s.Must(err)
	return fmt.Sprint(totals)
}

func returnOf(line int) aftersale.Request {
	return aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: line, Quantity: 1}}}
}

func TestEachChangeOfWorthHasOneDocumentHoweverOftenItsEventComes(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(mixed)
		s.Report(id, returnOf(1))
		s.Report(id, aftersale.Request{Kind: aftersale.Refund, For: purchase.Shipping})
		s.Rewind()
		s.Act(id, orders.Retry(""))
		s.Equal("the documents", spell(s, id), firstInvoice+"\nCN-2030-000001 return 12.00 [{20 10.00 2.00}]\nCN-2030-000002 refund 6.00 [{20 5.00 1.00}]")
		s.Equal("the invoice of a credit note", documentsOf(s, id)[1].Invoice, "INV-2030-000001")
		s.Equal("the report", report(s, time.Time{}, time.Time{}), "[{GB 20 USD 10.00 2.00} {GB 5 USD 10.00 0.50} {GB  USD 3.00 0.30}]")
		s.Settled()
	})
}

func TestACancellationIsCreditedEvenIfItsRefundIsRefused(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(mixed)
		s.Provider.Always(call.Refund, call.Outcome{Status: call.Refused})
		s.Act(id, orders.Cancel(""))
		s.Equal("the documents", spell(s, id), firstInvoice+"\nCN-2030-000001 cancellation 43.80 [{20 25.00 5.00} {5 10.00 0.50} { 3.00 0.30}]")
	})
}

func TestAnOrderThatIsNeverFulfilledOrCannotBeCancelledGetsNoDocumentForThat(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Cancel, call.Outcome{Status: call.Refused})
		kept := s.Buy(mixed)
		s.Act(kept, orders.Cancel(""))
		s.Provider.Always(call.Book, call.Outcome{Status: call.Refused})
		s.Equal("the refused order", s.Status(s.Buy(mixed)), "CANCELLED SHIPPING_REFUSED")
		s.Equal("all documents", spell(s, ""), firstInvoice)
	})
}

func TestARefundThatIsGivenUpIsInvoicedAgain(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(mixed)
	s.Provider.Always(call.Refund, call.Outcome{Status: call.Refused})
	s.Report(id, aftersale.Request{Kind: aftersale.Refund, Line: 2, Amount: "2.10"})
	s.Resolve(id, order.NotRefunded)
	s.Equal("the documents", spell(s, id), firstInvoice+"\nCN-2030-000001 refund 2.10 [{5 2.00 0.10}]\nINV-2030-000002 correction 2.10 [{5 2.00 0.10}]")
	s.Settled()
}

func TestARefundDuringCheckoutIsCreditedOnceTheOrderHasItsInvoice(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		s.Provider.Always(call.Book, call.Outcome{Status: call.Unknown})
		id := s.Buy(mixed)
		s.Report(id, aftersale.Request{Kind: aftersale.ProviderRefund, Amount: "4.38", Reference: "re_1"})
		s.Equal("the documents during checkout", spell(s, id), "")
		s.Provider.Always(call.Book, call.Outcome{Status: call.Done})
		s.Advance(inprocess.Tick)
		s.Equal("the documents", spell(s, id), firstInvoice+"\nCN-2030-000001 provider-refund 4.38 [{20 2.50 0.50} {5 1.00 0.05} { 0.30 0.03}]")
		s.Settled()
	})
}

func TestAClosedPeriodNeverChangesAndPeriodsAddUp(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(mixed)
	s.Jump(90 * time.Minute)
	s.Buy(mixed)
	end := s.Now()
	closed := report(s, time.Time{}, end)
	s.Equal("the closed period", closed, "[{GB 20 USD 50.00 10.00} {GB 5 USD 20.00 1.00} {GB  USD 6.00 0.60}]")
	s.Report(id, returnOf(2))
	s.Jump(-time.Hour)
	s.Report(id, returnOf(1))
	s.Equal("the closed period, later", report(s, time.Time{}, end), closed)
	s.Equal("the next period", report(s, end, time.Time{}), "[{GB 20 USD -10.00 -2.00} {GB 5 USD -10.00 -0.50}]")
	s.Equal("one minute", report(s, end.Add(-time.Minute), end), "[{GB 20 USD 25.00 5.00} {GB 5 USD 10.00 0.50} {GB  USD 3.00 0.30}]")
}

func TestTurningInvoicesOffAffectsOnlyNewOrders(t *testing.T) {
	s := inprocess.New(t)
	before := s.Buy(mixed)
	s.Restart(func(settings *service.Settings) { settings.Orders.NoInvoices = true })
	during := s.Buy(mixed)
	s.Report(before, returnOf(1))
	s.Restart(func(settings *service.Settings) { settings.Orders.NoInvoices = false })
	s.Report(during, returnOf(1))
	s.Act(during, orders.Retry(""))
	s.Equal("all documents", spell(s, ""), firstInvoice+"\nCN-2030-000001 return 12.00 [{20 10.00 2.00}]")
	s.Settled()
}

func TestErasureRemovesTheBuyerAndNothingElse(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(mixed)
	s.Report(id, returnOf(1))
	before := spell(s, id)
	s.Equal("the buyer of the credit note", documentsOf(s, id)[1].Buyer.TaxID, "GB999")
	_, err := s.Orders.EraseCustomer(s.Context(), "bob")
	s.Must(err)
	s.Rewind()
	s.Run()
	s.Equal("the documents", spell(s, id), before)
	s.Report(id, returnOf(2))
	s.Equal("the tables with the buyer", append(s.TablesWith("GB999"), s.TablesWith("Mill Lane")...), "[]")
	s.Settled()
}

func TestATaxThatDoesNotFitItsRateIsRefusedByName(t *testing.T) {
	s := inprocess.New(t)
	for want, edit := range map[string][2]string{
		"items[0].taxRate of 0.2% makes a tax of about 0.04 on 20.00, but the tax is 4.00": {`"taxRate":20.0`, `"taxRate":0.2`},
		"items[1].taxRate of 5% makes a tax of about 0.50 on 10.00, but the tax is 0.00":   {`"tax":0.50,`, ``},
		"charges[0].taxRate of 20% makes a tax of about 1.00 on 5.00, but the tax is 1.02": {`"tax":1,`, `"tax":1.02,`},
	} {
		_, err := s.Orders.Place(s.Context(), "", s.Parse(strings.Replace(mixed, edit[0], edit[1], 1)))
		s.Equal("the refusal", err, want)
	}
}

func TestARefundThatIsTakenBackLeavesEachLineAsItWas(t *testing.T) {
	for line := range 2 {
		s := inprocess.New(t)
		id := s.Buy(mixed)
		s.Provider.Always(call.Refund, call.Outcome{Status: call.Refused})
		s.Report(id, aftersale.Request{Kind: aftersale.Refund, Line: line, Amount: "6"})
		s.Resolve(id, order.NotRefunded)
		s.Act(id, orders.Cancel(""))
		documents := documentsOf(s, id)
		spellLines := func(d *invoice.Document) (text string) {
			for _, l := range d.Lines {
				text += fmt.Sprintln(l.Kind, l.SKU, l.AtRate)
			}
			return text
		}
		s.Equal("the correction", spellLines(documents[2]), spellLines(documents[1]))
		s.Equal("the cancellation", spellLines(documents[3]), spellLines(documents[0]))
	}
}

func cents(t *rapid.T, label string, most int64) money.Decimal {
	return money.Decimal{Units: rapid.Int64Range(0, most).Draw(t, label), Scale: 2}
}

func anyRate(t *rapid.T) money.Optional {
	return rapid.SampledFrom([]money.Optional{"", "0", "5.5", "20"}).Draw(t, "rate")
}

func taxOn(price int64, rate money.Optional, included bool) money.Optional {
	if rate == "" {
		rate = "10"
	}
	return money.Given(money.Decimal{Units: tax.Down.On(price, rate, included), Scale: 2})
}

func anyGoods(t *rapid.T, included bool) (items []purchase.Line, charges []purchase.Charge) {
	for range rapid.IntRange(1, 3).Draw(t, "lines") {
		line := purchase.Line{SKU: "A", Quantity: rapid.Int64Range(1, 3).Draw(t, "quantity"), UnitPrice: cents(t, "price", 2000), TaxRate: anyRate(t)}
		line.Tax = taxOn(line.Price(), line.TaxRate, included)
		items = append(items, line)
	}
	for _, kind := range rapid.SliceOfN(rapid.SampledFrom([]purchase.ChargeKind{purchase.Shipping, purchase.Fee, purchase.Discount}), 0, 3).Draw(t, "charges") {
		charge := purchase.Charge{Kind: kind, Amount: cents(t, "charge", 300), TaxRate: anyRate(t)}
		charge.Tax = taxOn(charge.Amount.Units, charge.TaxRate, included)
		charges = append(charges, charge)
	}
	return items, charges
}

// anyRequest draws a request that may well not fit the order.
func anyRequest(t *rapid.T, o *order.Order) (request aftersale.Request) {
	line := rapid.IntRange(1, len(o.Account().Lines)).Draw(t, "line")
	switch request = returnOf(line); rapid.IntRange(0, 6).Draw(t, "kind") {
	case 0:
		request.Fee = money.Given(cents(t, "fee", 200))
	case 1:
		request.KeepMoney = rapid.Bool().Draw(t, "keep the money")
	case 2:
		request.Kind = rapid.SampledFrom([]aftersale.Kind{aftersale.Shortage, aftersale.Cancellation}).Draw(t, "removal")
	case 3:
		request = aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(cents(t, "refund", 1500)), Line: rapid.IntRange(0, line).Draw(t, "of")}
	case 4:
		request = aftersale.Request{Kind: aftersale.Refund, For: rapid.SampledFrom([]purchase.ChargeKind{purchase.Shipping, purchase.Fee}).Draw(t, "for")}
	case 5:
		request = aftersale.Request{Kind: aftersale.Addition, Adding: new(purchase.AdditionDraft)}
		if request.Adding.Items, request.Adding.Charges = anyGoods(t, o.TaxIncluded); len(o.Returns()) > 0 {
			request.Of = o.Returns()[0].ID
		}
	default:
		request.Kind = aftersale.Shipment
	}
	return request
}

func TestInvoicesLessCreditNotesEqualTheWorthRateByRate(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := inprocess.New(t, inprocess.ReportedDispatch)
		draft := purchase.Draft{CustomerID: "bob", TaxIncluded: rapid.Bool().Draw(r, "tax included")}
		draft.Items, draft.Charges = anyGoods(r, draft.TaxIncluded)
		bought, faults := draft.Check(inprocess.Currencies)
		if len(faults) > 0 || len(bought.CheckTaxes()) > 0 {
			r.Skip("the discounts exceed what they come off")
		}
		placement, err := s.Orders.Place(s.Context(), "", bought)
		s.Must(err)
		// While the service is paused, all of the order's events wait for it.
		id, resume := placement.OrderID, func() {}
		if rapid.Bool().Draw(r, "late") {
			resume = s.Pause(invoicing.Schema.Service)
		}
		for range rapid.IntRange(0, 12).Draw(r, "requests") {
			s.Run()
			_, _, _ = s.Orders.Admit(s.Context(), id, rand.Text(), anyRequest(r, s.Order(id)), "")
		}
		if s.Run(); rapid.Bool().Draw(r, "cancel") {
			_, _ = s.Orders.ActOn(s.Context(), orders.Cancel(""), id) // An order that has shipped refuses.
		}
		resume()
		s.Run()

		var sum tax.ByRate
		var receivable int64
		for _, d := range documentsOf(s, id) {
			var lines, postings int64
			for _, line := range d.Lines {
				if lines += line.Total.Units; min(line.Net.Units, line.Tax.Units) < 0 {
					r.Fatalf("%s has the line %+v", d.Number, line)
				}
			}
			for _, p := range posting.OfDocument(d).Postings {
				if postings += p.Amount.Minor; p.Account == posting.Receivable {
					receivable += p.Amount.Minor
				}
			}
			if sum = sum.Plus(d.Signed()); lines != d.Total.Units || postings != 0 || sum.Negative() {
				r.Fatalf("%s does not add up: %+v", d.Number, d)
			}
		}
		o, want := s.Order(id), tax.ByRate(nil)
		if o.Status == order.Fulfilled {
			want = o.Account().WorthByRate()
		}
		if fmt.Sprint(sum) != fmt.Sprint(want) || receivable != o.BalanceView().Worth.Units {
			r.Fatalf("the order is worth %s, or %v, and its documents are:\n%s", o.BalanceView().Worth, want, spell(s, id))
		}
	})
}
