package order_test

import (
	"fmt"
	"testing"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
)

// BenchmarkFullOrder times the last refunds that an order takes, by what has become of all the earlier ones.
// Each refund is admitted, entered by the payment service, answered, and shown with the order's flags.
func BenchmarkFullOrder(b *testing.B) {
	for name, earlier := range map[string][]payment.Outcome{
		"open": nil, "refused": {{Status: payment.Refused}}, "paid": {{Status: payment.Succeeded, Moved: payment.Amount{Minor: -100}}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				d := deskWithRefunds(order.MaxAfterSales-1, earlier)
				b.StartTimer()
				_, effect, err := d.order.Admit("last", refund(1), "", d.tick())
				if err := d.onOrder(effect, err); err != nil {
					b.Fatal(err)
				}
				d.deliverAll()
				for i := range d.payments.Ledger {
					d.payments.CallFor(&d.payments.Ledger[i])
				}
				d.order.Refunds()
			}
		})
	}
}

func deskWithRefunds(count int, outcomes []payment.Outcome) *desk {
	bought := forTenDollars()
	bought.Items[0].Quantity, bought.Total = 200, dollars(2000)
	d := newDesk(bought, message.Choreography)
	admission, _, _ := d.order.Admit("first", refund(1), "", d.tick())
	sale, op := d.order.AfterSales[0], admission.Plan.Operations[0]
	d.order.AfterSales, d.order.Ledger = nil, d.payments.Ledger.Clone()
	sale.Facts = append(sale.Facts, message.Fact{Type: message.OrderRefunded})
	for i := range count {
		sale.Part = fmt.Sprintf("%016x", i)
		op.Part, op.Version, op.Outcomes = sale.Part, 1, outcomes
		d.order.AfterSales, d.order.Ledger, d.payments.Ledger = append(d.order.AfterSales, sale), append(d.order.Ledger, op), append(d.payments.Ledger, op)
	}
	return d
}
