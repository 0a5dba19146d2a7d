package call_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
)

func TestKeysAreDistinctAndFitAHeaderWhateverTheOrderID(t *testing.T) {
	seen, fits := map[string]bool{}, regexp.MustCompile(`^[\w-]{1,100}$`)
	for _, id := range []string{"a", "a.b", "a b", "größe", strings.Repeat("x", 255), strings.Repeat("x", 254)} {
		for _, key := range []string{call.Key(id, call.Refund, 0), call.Key(id, call.Refund, 1), call.Key(id, call.NotifyFulfilled, 0)} {
			if seen[key] || !fits.MatchString(key) {
				t.Errorf("%q has the key %q", id, key)
			}
			seen[key] = true
		}
	}
}

func TestBackoffStartsUnderASecondAndGrowsWithTheOutage(t *testing.T) {
	for _, c := range []struct {
		tries       int
		age, atMost time.Duration
	}{{1, 0, 250 * time.Millisecond}, {3, time.Second, time.Second}, {30, time.Minute, 8 * time.Second}, {1000, 24 * time.Hour, time.Minute}} {
		delays := map[time.Duration]bool{}
		for key := range 20 {
			delay := call.Backoff(fmt.Sprint(key), c.tries, c.age, time.Minute)
			if delays[delay] = true; delay < c.atMost/2 || delay > c.atMost {
				t.Errorf("try %d waits %s", c.tries, delay)
			}
		}
		if len(delays) < 10 {
			t.Errorf("try %d has no jitter: %v", c.tries, delays)
		}
	}
}

func TestADrillRefusesItsShareOfOrders(t *testing.T) {
	for rate, want := range map[float64][2]int{0: {0, 0}, 0.2: {1850, 2150}, 1: {10_000, 10_000}} {
		refused := 0
		for n := range 10_000 {
			if (call.Request{Operation: call.Charge, OrderID: fmt.Sprint("order-", n)}).Drilled(rate) {
				refused++
			}
		}
		if refused < want[0] || refused > want[1] {
			t.Errorf("a rate of %v refused %d of 10,000", rate, refused)
		}
	}
}

func TestPollsThatFindNothingAreLimitedAndThoseThatFindAResultAreNot(t *testing.T) {
	for finds, want := range map[bool]int{false: 100 + 59*5, true: 60 * 100} {
		var budget call.PollBudget
		polls := 0
		for second := range int64(60) {
			for range budget.Available(time.Unix(1e9+second, 0)) {
				polls++
				if budget.Spend(); finds {
					budget.Reward()
				}
			}
		}
		if polls != want {
			t.Errorf("with results found %t, a minute had %d polls, not %d", finds, polls, want)
		}
	}
}
