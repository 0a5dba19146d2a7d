package order_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"ordersaga/internal/domain/order"
)

func TestADeadlineCountsOnlyTheTimeInWhichTheServiceWasUp(t *testing.T) {
	const grace, timeout = 2, 30
	rapid.Check(t, func(t *rapid.T) {
		second := func(n int) time.Time { return now.Add(time.Duration(n) * time.Second) }
		var uptime order.Uptime
		uptime.Beat(now, grace*time.Second)
		// counted has the start of each second that runs towards the timeout.
		var counted []int
		elapsed := 0
		for _, gap := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 1, 2, 2, 3, 20, 32, 33, 500}), 0, 45).Draw(t, "gaps") {
			for n := range min(gap, grace) {
				counted = append(counted, elapsed+n)
			}
			if elapsed += gap; gap-grace > timeout {
				counted = nil
			}
			uptime.Beat(second(elapsed), grace*time.Second)
		}
		var want time.Time
		if len(counted) >= timeout {
			want = second(counted[len(counted)-timeout])
		}
		if got := uptime.Cutoff(timeout * time.Second); !got.Equal(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAServiceThatIsRestartedAgainAndAgainStillReachesItsDeadlines(t *testing.T) {
	var uptime order.Uptime
	for n := range 1000 {
		uptime.Beat(now.Add(time.Duration(n)*time.Minute), 50*time.Second)
	}
	if want := uptime.LastBeat.Add(-18 * time.Minute); !uptime.Cutoff(15*time.Minute).Equal(want) || len(uptime.Outages) > 50 {
		t.Errorf("the cutoff is %v, not %v, after %d outages", uptime.Cutoff(15*time.Minute), want, len(uptime.Outages))
	}
}
