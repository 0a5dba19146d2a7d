package retry_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ordersaga/internal/process/retry"
)

// elapsed is exact, because these tests run on synctest's clock, which moves only while every goroutine waits.
func elapsed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func TestUntilDoublesItsPauseUpToASecondAndStopsAtTheFirstSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want := []int64{0, 25, 50, 100, 200, 400, 800, 1000, 1000}
		var pausesMillis []int64
		last := time.Now()
		retry.Until(t.Context(), func() bool {
			pausesMillis, last = append(pausesMillis, time.Since(last).Milliseconds()), time.Now()
			return len(pausesMillis) == len(want)
		})
		if !slices.Equal(pausesMillis, want) || time.Since(last) != 0 {
			t.Errorf("the pauses were %v ms, and %v after the success", pausesMillis, time.Since(last))
		}
	})
}

func TestBackoffDoesNotOverflowInALongOutage(t *testing.T) {
	for _, failures := range []int{40, 64, math.MaxInt} {
		if got := retry.Backoff(failures); got != retry.MaxDelay {
			t.Errorf("the pause after %d failures is %v", failures, got)
		}
	}
}

func TestUntilGivesUpOnlyWhenItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if took := elapsed(func() { retry.Until(ctx, func() bool { return false }) }); took != time.Hour {
			t.Errorf("it gave up after %v", took)
		}
		attempts := 0
		retry.Until(ctx, func() bool { attempts++; return false })
		if attempts != 1 {
			t.Errorf("it made %d attempts with a context that had ended", attempts)
		}
	})
}

func TestSleepIsCutShortByItsContextAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		var first, second bool
		took := elapsed(func() { first, second = retry.Sleep(ctx, time.Minute), retry.Sleep(ctx, time.Minute) })
		if !first || second || took != 90*time.Second {
			t.Errorf("the sleeps reported %t and %t, and took %v", first, second, took)
		}
	})
}

func TestNotificationsBeforeAWaitCountAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signal := retry.NewSignal()
		wait := func() { signal.Wait(t.Context(), time.Minute) }
		signal.Notify()
		signal.Notify()
		if first, second := elapsed(wait), elapsed(wait); first != 0 || second != time.Minute {
			t.Errorf("the waits took %v and %v", first, second)
		}
	})
}

func TestANotificationEndsTheCurrentWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signal := retry.NewSignal()
		time.AfterFunc(time.Second, signal.Notify)
		if took := elapsed(func() { signal.Wait(t.Context(), time.Minute) }); took != time.Second {
			t.Errorf("the wait took %v", took)
		}
	})
}
