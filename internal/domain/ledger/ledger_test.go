package ledger_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// paid is a charge of 120 yen, of which 20 are tax.
func paid() ledger.Payment {
	line := purchase.Line{SKU: "A", Quantity: 1, UnitPrice: money.Decimal{Units: 100}, Tax: "20"}
	bought := &purchase.Purchase{Draft: purchase.Draft{Currency: "JPY", Items: []purchase.Line{line}}, Total: money.Decimal{Units: 120}}
	record := &participant.Record{Subject: saga.Subject{OrderID: "o", Purchase: bought}, Journal: message.Journal{{Type: message.PaymentApproved}}}
	record.State = participant.Done
	return ledger.Payment{Record: record, Balance: new(ledger.Balance)}
}

func TestEachHistoryOfFactsHasItsRows(t *testing.T) {
	approved, refunded := message.Fact{Type: message.PaymentApproved}, message.Fact{Type: message.PaymentRefunded}
	byHand := message.Fact{Type: message.PaymentRefunded, Settled: message.Undone}
	for want, journal := range map[string]message.Journal{
		"[]":                               {{Type: message.PaymentFailed}},
		"[charge 120/20 p]":                {{Type: message.StepWaiting}, approved, {Type: message.RefundFailed}},
		"[charge 120/20 p refund -6/-1 p]": {approved, {Type: message.PaymentRefunded, RefundAmount: "6", RefundTax: "1"}},
		// A person gave the charge up, and it was done after all.
		"[charge 120/20 p refund -120/-20 p]":                                                    {{Type: message.PaymentFailed}, {Type: message.StepWaiting}, refunded},
		"[charge 120/20 p refund -120/-20 p refund-failed 120/20 p]":                             {approved, refunded, {Type: message.RefundFailed}},
		"[charge 120/20 p refund -120/-20 manual]":                                               {approved, {Type: message.PaymentRefunded, Detail: "resolved as refunded"}},
		"[charge 120/20 p refund -120/-20 manual refund-failed 120/20 manual refund -120/-20 p]": {approved, byHand, {Type: message.RefundRepeated}},
	} {
		payment := paid()
		var stepwise []ledger.Transaction
		for i := range journal {
			payment.Journal = journal[:i+1]
			stepwise = append(stepwise, ledger.OperationOf(payment.Record, "p", ledger.Amount{}).Transactions(i)...)
		}
		all, rows := ledger.OperationOf(payment.Record, "p", ledger.Amount{}).Transactions(0), []string{}
		for _, row := range all {
			rows = append(rows, fmt.Sprintf("%s %d/%d %s", row.Kind, row.Minor, row.Tax, row.Provider))
		}
		if fmt.Sprint(rows) != want || !slices.Equal(all, stepwise) {
			t.Errorf("got %v, and fact by fact %v; want %s", rows, stepwise, want)
		}
	}
}

func TestRefundsAndACancellationInAnyOrderAskForTheTotalExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payment, asked := paid(), int64(0)
		amounts := rapid.SliceOfN(rapid.Int64Range(1, 80), 1, 5).Draw(t, "refunds")
		cancelAt := rapid.IntRange(0, len(amounts)-1).Draw(t, "the cancellation's turn")
		for n, amount := range amounts {
			if n == cancelAt {
				payment.State = participant.Undoing
				payment.FixCancellation()
				asked += payment.Call(payment.Request(saga.Payment)).Money().Minor
			}
			refund := &participant.Record{Subject: saga.Subject{Purchase: payment.Purchase}}
			decision := participant.Begin(saga.Refund, refund, now)
			if err := decision.Receive(&message.Message{Fact: message.Fact{Type: message.RefundPart}, OrderID: "o", Part: fmt.Sprint(n)}); err != nil {
				t.Fatal(err)
			}
			payment.Follow(ledger.FollowUp{Record: refund, Decision: decision, Amount: ledger.Amount{Minor: amount}})
			if refund.Request(saga.Refund).Operation == call.Refund {
				asked += amount
			}
		}
		if asked != 120 {
			t.Fatalf("the provider is asked for %d of 120", asked)
		}
	})
}

func TestMovementsAtTheProviderCountOnceInAnyOrder(t *testing.T) {
	type movement struct {
		kind      account.Kind
		reference string
		minor     int64
	}
	happened := []movement{
		{account.ProviderRefund, "a", 10}, {account.ProviderRefund, "b", 20}, {account.ProviderRefundFailed, "b", 20},
		{account.Chargeback, "c", 40}, {account.ChargebackReversed, "c", 40}, {account.Chargeback, "d", 5},
	}
	rapid.Check(t, func(t *rapid.T) {
		payment, rows := paid(), 0
		for _, m := range rapid.Permutation(slices.Concat(happened, happened)).Draw(t, "webhooks") {
			rows += len(payment.RecordAtProvider(m.kind, m.reference, ledger.Amount{Minor: m.minor}, now))
		}
		if left := payment.Remaining().Minor; left != 105 || rows != len(happened) {
			t.Fatalf("%d rows leave %d", rows, left)
		}
	})
}
