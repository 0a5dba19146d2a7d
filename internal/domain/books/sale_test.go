package books_test

import (
	"strings"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/sales"
)

func oneCameBack() aftersale.Entry {
	lines := []aftersale.Units{{Line: 1, SKU: "A", Quantity: 1, Refunded: "2.50"}}
	return aftersale.Entry{Kind: aftersale.Return, Lines: lines, Refund: aftersale.AmountsOf(purchase.Split{Goods: 250}, bought())}
}

func TestEachErrorInASalesDeductionsIsNamed(t *testing.T) {
	for name, plant := range map[string]func(*sales.Sale){
		"":               func(*sales.Sale) {},
		"lost":           func(s *sales.Sale) { s.Deductions = nil },
		"twice":          func(s *sales.Sale) { s.Deductions = append(s.Deductions, s.Deductions...) },
		"a unit more":    func(s *sales.Sale) { s.Deductions[0].Lines[0].Quantity++ },
		"a cent more":    func(s *sales.Sale) { s.Deductions[0].Refund.Tax.Units++ },
		"a stray charge": func(s *sales.Sale) { s.Charges = []purchase.Charge{{Kind: purchase.Fee, Amount: cents(1)}} },
		"tax included":   func(s *sales.Sale) { s.TaxIncluded = true },
	} {
		h := fulfilled()
		h.Order.AfterSales = []order.AfterSale{{Part: "1", Entry: new(oneCameBack()), Facts: message.Facts{{Type: message.OrderReturned}}}}
		h.Sale.Deductions = []sales.Deduction{{Part: "1", Entry: oneCameBack()}}
		plant(h.Sale)
		if got := h.Check(); strings.Contains(rules(got), "wrong-sale") != (name != "") {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestARecountNamesEachWrongPartOfATotal(t *testing.T) {
	cent := money.SumOf(cents(1))
	for want, planted := range map[string]sales.Figure{
		"shipping 0.01": {Shipping: cent}, "fees 0.01": {Fees: cent}, "tax 0.01": {Tax: cent}, "refunded 2.51": {Refunded: cent},
	} {
		var recount books.Recount
		sale := fulfilled().Sale
		sale.Deductions = []sales.Deduction{{Part: "1", Entry: oneCameBack()}}
		recount.Sale(sale)
		totals := sale.Totals(+1)
		totals[0].Figure = totals[0].Plus(planted)
		for _, total := range totals {
			recount.Total(total)
		}
		if got := recount.Violations(); len(got) != 1 || !strings.Contains(got[0].Detail, want) {
			t.Errorf("%s: got %v", want, got)
		}
	}
}
