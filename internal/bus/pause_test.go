package bus

import (
	"testing"
	"time"
)

func TestAPauseFollowsOnlyABusyRoundAndIsBounded(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		records    int
		took, want time.Duration
	}{
		"one order on a slow link":      {1, 80 * ms, 0},
		"busy, with time to spare":      {20, 2 * ms, 6 * ms},
		"near its peak":                 {500, 40 * ms, 120 * ms},
		"after a wait for the database": {500, time.Minute, 250 * ms},
	} {
		if got := Pause(c.records, c.took); got != c.want {
			t.Errorf("%s: the pause is %v, want %v", name, got, c.want)
		}
	}
}
