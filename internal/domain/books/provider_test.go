package books_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
)

func moved(kind call.MovementKind, reference string, minor int64) call.Movement {
	return call.Movement{Kind: kind, OrderID: "o", Reference: reference, Amount: money.Money{Minor: minor, Currency: bought().Amount().Currency}}
}

func compared(ours []books.Expected, theirs ...call.Movement) string {
	var violations []books.Violation
	for _, difference := range books.Compare(ours, theirs) {
		violations = append(violations, difference.Violation())
	}
	return fmt.Sprint(len(violations), " ", rules(violations))
}

func TestOneChangeToAnyHistoryIsOneDifferenceOfItsKind(t *testing.T) {
	kinds := []call.MovementKind{call.MovementCharge, call.MovementRefund, call.MovementChargeback, call.MovementChargebackReversed}
	rapid.Check(t, func(t *rapid.T) {
		var ours []books.Expected
		var theirs []call.Movement
		for n := range rapid.IntRange(1, 6).Draw(t, "movements") {
			movement := moved(rapid.SampledFrom(kinds).Draw(t, "kind"), fmt.Sprint(n), rapid.Int64Range(1, 3).Draw(t, "amount"))
			ours, theirs = append(ours, books.Expected{Movement: movement}), append(theirs, movement)
		}
		theirs = rapid.Permutation(theirs).Draw(t, "their order")
		changed, extra := slices.Clone(theirs), theirs[0]
		changed[0].Amount.Minor++
		extra.Reference = "extra"
		for want, got := range map[string]string{
			"0 ": compared(ours, theirs...), "1 provider-missing": compared(ours, theirs[1:]...),
			"1 provider-amount": compared(ours, changed...), "1 provider-unknown": compared(ours, append(theirs, extra)...),
		} {
			if got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}

func TestWhatTheTwoSidesMayTellDifferentlyIsNoDifference(t *testing.T) {
	refund, failure := moved(call.MovementRefund, "re", 5), moved(call.MovementRefundFailed, "re", 5)
	unnamed := books.Expected{Movement: moved(call.MovementRefund, "", 5)}
	optional := books.Expected{Movement: unnamed.Movement, Optional: true}
	for name, c := range map[string]struct{ got, want string }{
		"a refund of the first release":          {compared([]books.Expected{unnamed}, refund), "0 "},
		"a call that has arrived":                {compared([]books.Expected{optional}, refund), "0 "},
		"a call that has not":                    {compared([]books.Expected{optional}), "0 "},
		"a call that excuses only one refund":    {compared([]books.Expected{optional}, refund, moved(call.MovementRefund, "2", 5)), "1 provider-unknown"},
		"a refund that failed while pending":     {compared([]books.Expected{optional}, refund, failure), "0 "},
		"an extra charge that has been refunded": {compared(nil, moved(call.MovementCharge, "ch", 5), refund), "0 "},
		"a failure that only the provider has":   {compared([]books.Expected{{Movement: refund}}, refund, failure), "1 provider-unknown"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
