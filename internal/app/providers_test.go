package app

import (
	"strings"
	"testing"
)

func TestStripeIsPacedUnlessTheFlagSaysOtherwise(t *testing.T) {
	for flags, want := range map[string]float64{
		"--payment-provider=stripe --stripe-secret-key=sk_live_1": 48, "--payment-provider=stripe --stripe-secret-key=rk_test_1": 16,
		"--payment-provider=stripe --payment-rate=0": 0, "--payment-provider=http://127.0.0.1:1": 0, "--payment-rate=5": 5,
	} {
		config, err := ParseFlags(strings.Fields(flags)...)
		if got := (&setup{Config: config}).paymentRate(); err != nil || got != want {
			t.Errorf("%s: %v calls a second (%v), not %v", flags, got, err, want)
		}
	}
}
