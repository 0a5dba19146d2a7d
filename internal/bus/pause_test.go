package bus

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func TestAPauseFollowsOnlyABusyRoundAndIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		records    int
		took, want time.Duration
	}{
		"one order on a slow link":      {1, 80 * ms, 0},
		"busy, with time to spare":      {20, 2 * ms, 6 * ms},
		"near its peak":                 {500, 40 * ms, 120 * ms},
		"after a wait for the database": {500, time.Minute, 200 * ms},
	} {
		began := time.Unix(1e9, 0)
		if got := new(Pacer).Pause(c.records, began, began.Add(c.took)); got != c.want {
			t.Errorf("%s: the pause is %v, want %v", name, got, c.want)
		}
	}
}

func TestAListenerPausesOnceManySmallRoundsComeCloseTogether(t *testing.T) {
	for gap, want := range map[time.Duration]time.Duration{10 * ms: 200 * ms, 150 * ms: 0} {
		pacer, now, pause := Pacer{Listens: true}, time.Unix(1e9, 0), time.Duration(0)
		for range 4 {
			now = now.Add(gap)
			pause = pacer.Pause(7, now, now)
		}
		if pause != want {
			t.Errorf("with rounds %v apart, the pause is %v", gap, pause)
		}
	}
}
