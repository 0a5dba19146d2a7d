package console

import (
	"testing"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/payment"
)

func TestARowShowsTheAmountThatTheProviderMovedInstead(t *testing.T) {
	o := &order.Order{Ledger: payment.Ledger{{
		Payment: payment.First, Part: payment.CancellationPart, Kind: payment.Refund, Amount: payment.Amount{Minor: 1000},
		Outcomes: []payment.Outcome{{Status: payment.Succeeded, Moved: payment.Amount{Minor: -900}}},
	}}}
	o.Currency, o.Total = "USD", money.Decimal{Units: 1000, Scale: 2}
	row := moneyRows(o, time.Time{})[0]
	if row.Amount != "−9.00" || row.Detail != "The provider moved 9.00 USD instead of 10.00 USD." {
		t.Errorf("the row is %+v", row)
	}
}
