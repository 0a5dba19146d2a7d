package call_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"ordersaga/internal/domain/call"
)

var start = time.Unix(1e9, 0)

func at(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }

// describe spells a schedule's state at second 100. A call that is due by then is said to wait since its second.
func describe(s call.Schedule) string {
	state := fmt.Sprint("waits since ", int(s.DueAt.Sub(start).Seconds()))
	switch {
	case s.Leased && !s.Due(at(100)):
		state = "leased"
	case s.Leased:
		state = "lease ran out"
	case s.DueAt.After(at(100)):
		state = "backs off"
	}
	if s.Unsent {
		state += ", unsent"
	}
	if !s.UnknownSince.IsZero() {
		state += ", unknown"
	}
	return state
}

func TestEachWayThatALeaseCanEnd(t *testing.T) {
	unsent, unknown := call.Outcome{Status: call.Unknown, Unsent: true}, call.Outcome{Status: call.Unknown}
	finish := func(s *call.Schedule, lease call.Lease, outcome call.Outcome) {
		s.Finish(lease, "key", outcome, at(100), time.Minute)
	}
	for name, c := range map[string]struct {
		play func(*call.Schedule)
		want string
	}{
		"a new call":                {func(*call.Schedule) {}, "waits since 0, unsent"},
		"a leased call may be sent": {func(s *call.Schedule) { s.Lease(at(200)) }, "leased"},
		"its worker dies":           {func(s *call.Schedule) { s.Lease(at(50)) }, "lease ran out"},
		"its process is known dead": {func(s *call.Schedule) { s.Lease(at(200)); s.Revoke(at(5)) }, "waits since 5"},
		"it is given back":          {func(s *call.Schedule) { s.Return(s.Lease(at(200))) }, "waits since 0, unsent"},
		"it never connects":         {func(s *call.Schedule) { finish(s, s.Lease(at(200)), unsent) }, "backs off, unsent, unknown"},
		"its reply is lost":         {func(s *call.Schedule) { finish(s, s.Lease(at(200)), unknown) }, "backs off, unknown"},
		"it is throttled": {func(s *call.Schedule) {
			finish(s, s.Lease(at(200)), call.Outcome{Status: call.Unknown, Throttled: true})
		}, "backs off"},
		"once sent is sent for good": {func(s *call.Schedule) {
			finish(s, s.Lease(at(200)), unknown)
			finish(s, s.Lease(at(201)), unsent)
			s.Return(s.Lease(at(202)))
		}, "backs off, unknown"},
		"an answer ends the unknown run": {func(s *call.Schedule) {
			finish(s, s.Lease(at(200)), unknown)
			finish(s, s.Lease(at(201)), call.Outcome{Status: call.Pending})
		}, "backs off"},
		"a worker whose lease ran out changes nothing": {func(s *call.Schedule) {
			stale := s.Lease(at(50))
			s.Lease(at(200))
			s.Return(stale)
			finish(s, stale, unsent)
		}, "leased"},
		"a hurry ends a backoff": {func(s *call.Schedule) {
			finish(s, s.Lease(at(200)), unknown)
			s.Hurry(at(100))
		}, "waits since 100, unknown"},
		"a hurry leaves a lease alone": {func(s *call.Schedule) { s.Lease(at(200)); s.Hurry(at(100)) }, "leased"},
		"a hurry loses no place":       {func(s *call.Schedule) { s.Hurry(at(100)) }, "waits since 0, unsent"},
		"a call that has moved on keeps its place": {func(s *call.Schedule) {
			lease := s.Lease(at(200))
			finish(s, lease, call.Outcome{Status: call.Pending})
			s.Continue(lease)
		}, "waits since 0"},
	} {
		schedule := call.NewSchedule(call.Request{}, "", start)
		if c.play(&schedule); describe(schedule) != c.want {
			t.Errorf("%s: got %q, want %q", name, describe(schedule), c.want)
		}
	}
}

func TestAPaymentThatStaysPendingIsReadSomeDozenTimesInAWeek(t *testing.T) {
	schedule, reads := call.NewSchedule(call.Request{}, "", start), 0
	for ; schedule.DueAt.Before(start.AddDate(0, 0, 7)); reads++ {
		now := schedule.DueAt
		schedule.Finish(schedule.Lease(now.Add(time.Minute)), "key", call.Outcome{Status: call.Pending}, now, time.Minute)
	}
	if reads < 30 || reads > 75 {
		t.Errorf("it was read %d times", reads)
	}
}

func TestAProviderIsDownOnlyWhileNoCallGetsThrough(t *testing.T) {
	var health call.Health
	fail := func(times int, now time.Time) {
		for range times {
			health.Observe(call.Outcome{Status: call.Unknown}, true, now)
		}
	}
	expect := func(what string, now time.Time, rate float64) {
		t.Helper()
		if got := health.Rate(now); got != rate {
			t.Errorf("%s: %v calls a second, not %v", what, got, rate)
		}
	}
	health.Observe(call.Outcome{Status: call.Refused}, true, start)
	fail(1000, start.Add(time.Second/2))
	expect("failures just after an answer", at(1), math.Inf(1))
	fail(1, at(1))
	expect("a second without an answer", at(1), 3)
	if health.FailingFor(time.Minute, at(60)) || !health.FailingFor(time.Minute, at(61)) {
		t.Errorf("it has been down since %v", health.DownSince)
	}
	health.Observe(call.Outcome{Status: call.Done}, true, at(100))
	expect("the first answer", at(100), 16)
	expect("a second later", at(101), 64)
	expect("in the end", at(106), math.Inf(1))
	health.Observe(call.Outcome{Status: call.Unknown, Throttled: true}, true, at(200))
	if expect("a 429", at(200), 3); health.FailingFor(time.Minute, at(900)) {
		t.Error("throttling counts as a failure")
	}
}
