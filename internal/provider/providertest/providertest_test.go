package providertest_test

import (
	"fmt"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/provider/httpprovider"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/wire"
	"ordersaga/internal/wire/iso4217"
)

func TestTheLedgerFollowsHoldsAndWhatIsPlanted(t *testing.T) {
	fake := providertest.New(t)
	fake.SupportCapture()
	fake.SupportPartialRefund()
	fake.SupportStatement()
	fake.HoldFor(time.Hour)
	provider, err := httpprovider.New(httpprovider.Config{URL: fake.URL, SigningSecret: providertest.Secret})
	if err != nil {
		t.Fatal(err)
	}
	bought, err := wire.ParsePurchase([]byte(`{"customerId":"c","currency":"JPY",
		"items":[{"sku":"A","quantity":1,"unitPrice":500}]}`), iso4217.Find)
	if err != nil {
		t.Fatal(err)
	}
	ask := func(id string, operation call.Operation, after call.Outcome, amount money.Optional, want call.Status) call.Outcome {
		t.Helper()
		outcome := provider.Call(t.Context(), call.Request{
			Operation: operation, Key: call.Key(id, operation, 0), OrderID: id, Purchase: &bought, Reference: after.Reference, Amount: amount,
		})
		if outcome.Status != want {
			t.Errorf("%s of %s: %+v", operation, id, outcome)
		}
		return outcome
	}
	held := ask("lapsed", call.Authorize, call.Outcome{}, "", call.Done)
	fake.ExpireHold("lapsed")
	ask("lapsed", call.Capture, held, "", call.Refused)
	ask("lapsed", call.Release, held, "", call.Done)

	ask("removed", call.Charge, call.Outcome{}, "", call.Done)
	fake.RemoveCharge("removed")

	held = ask("o", call.Authorize, call.Outcome{}, "", call.Done)
	captured := ask("o", call.Capture, held, "400", call.Done)
	ask("o", call.Release, held, "", call.Refused)
	fake.ChangeAmount("o", 410)
	fake.Plant(call.MovementChargeback, "o", 300)
	ask("o", call.Refund, captured, "400", call.Refused)
	fake.Plant(call.MovementChargebackReversed, "o", 200)

	got := fmt.Sprint(held.ExpiresAt.IsZero(), fake.Paid("lapsed"), fake.Paid("o"), fake.Net("removed"), fake.Net("o"))
	for m, err := range provider.Statement(t.Context(), time.Time{}) {
		got += fmt.Sprintf(", %s %s %s %v", m.Kind, m.Reference, m.Amount, err)
	}
	want := "false false true 0 310, charge capture/o 410 JPY <nil>, chargeback planted-chargeback-1/o 300 JPY <nil>, " +
		"chargeback-reversed planted-chargeback-1/o 200 JPY <nil>"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
