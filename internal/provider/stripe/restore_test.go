package stripe_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/stripe/stripetest"
)

func TestAPaymentMadeAfterTheBackupIsFoundAndNotMadeAgain(t *testing.T) {
	for name, c := range map[string]struct {
		age         time.Duration
		intent      call.Intent
		searchFails bool
		want        []call.Status
	}{
		"its key is forgotten":                   {age: 48 * time.Hour, want: []call.Status{call.Pending, call.Done}},
		"the order has been cancelled":           {age: 48 * time.Hour, intent: call.Abandon, want: []call.Status{call.Done}},
		"there is no search, and the key stands": {age: time.Hour, searchFails: true, want: []call.Status{call.Pending, call.Done}},
		"there is neither":                       {age: 48 * time.Hour, searchFails: true, want: []call.Status{call.Unknown}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPayment(t, "pm_card_visa", "2.50", "USD")
			p.request.Purchase.PlacedAt = time.Now().Add(-c.age)
			p.expectCalls(call.Pending, call.Done)
			if c.age > 24*time.Hour {
				p.fake.ExpireKeys()
			}
			if c.searchFails {
				p.fake.Fail("search", stripetest.Fault{Status: http.StatusBadRequest})
			}
			p.request.Checkpoint, p.request.Restored, p.request.Intent = "", true, c.intent
			p.expectCalls(c.want...)
			if ledger := fmt.Sprint(p.fake.Ledger("o")); ledger != "[succeeded 250 usd]" {
				t.Errorf("Stripe's ledger is %s", ledger)
			}
		})
	}
}

func TestARestoredOrderThatWasNeverPaidIsChargedOnce(t *testing.T) {
	p := newPayment(t, "pm_card_visa", "2.50", "USD")
	p.request.Restored = true
	p.expectCalls(call.Pending, call.Done)
	if ledger := fmt.Sprint(p.fake.Ledger("o")); ledger != "[succeeded 250 usd]" {
		t.Errorf("Stripe's ledger is %s", ledger)
	}
}
