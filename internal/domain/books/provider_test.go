package books_test

import (
	"fmt"
	"slices"
	"strings"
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
	for _, finding := range (books.History{OrderID: "o", Ours: ours, Theirs: theirs}).Findings() {
		violations = append(violations, finding.Violation)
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

func TestARefundIsAdvisedOnlyForAChargeThatPaysForNothing(t *testing.T) {
	charge, second := moved(call.MovementCharge, "first", 5), moved(call.MovementCharge, "second", 5)
	for want, history := range map[string]books.History{
		"send it again with its first Idempotency-Key": {Theirs: []call.Movement{charge}},
		"do not refund this charge":                    {Theirs: []call.Movement{charge}, Known: true, Paid: true},
		"has this money back":                          {Theirs: []call.Movement{charge}, Known: true},
		"has paid twice":                               {Ours: []books.Expected{{Movement: charge}}, Theirs: []call.Movement{charge, second}, Known: true, Paid: true},
	} {
		if findings := history.Findings(); len(findings) != 1 || !strings.Contains(findings[0].Detail, want) || findings[0].Recordable {
			t.Errorf("want one finding that says %q, got %+v", want, findings)
		}
	}
}
