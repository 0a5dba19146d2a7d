package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/store/memory"
)

// counting answers every call with one outcome, but for good orders and calls that have failed often enough.
type counting struct {
	outcome call.Outcome
	// recoversAfter is 0 if no number of failures is enough.
	recoversAfter int
	tries         map[string]int
	calls, good   int
}

func (c *counting) Call(_ context.Context, request call.Request) call.Outcome {
	c.calls++
	c.tries[request.Key]++
	if strings.HasPrefix(request.OrderID, "good") || c.recoversAfter > 0 && c.tries[request.Key] > c.recoversAfter {
		c.good++
		return call.Outcome{Status: call.Done}
	}
	return c.outcome
}

// backlog is a notification service with calls waiting, on a clock that the test moves.
type backlog struct {
	*testing.T
	now       time.Time
	engine    *engine.Engine
	caller    *engine.Caller
	recipient *counting
}

func newBacklog(t *testing.T, size int, rate float64, outcome call.Outcome) *backlog {
	b := &backlog{T: t, now: time.Unix(1e9, 0), recipient: &counting{outcome: outcome, tries: map[string]int{}}}
	e := engine.New(engine.Config{
		Schema: notification.Schema, Store: memory.New(notification.Schema), Now: func() time.Time { return b.now }, Log: slog.New(slog.DiscardHandler),
	})
	notification.New(e, b.recipient, engine.CallLimits{Timeout: time.Second, Workers: 64, Rate: rate, LongestBackoff: time.Minute})
	b.engine, b.caller = e, e.Callers()[0]
	b.add("", size)
	return b
}

func (b *backlog) add(prefix string, size int) {
	records := make([]bus.Record, size)
	for n := range records {
		about := saga.Subject{OrderID: fmt.Sprint(prefix, n), Purchase: new(purchase.Purchase)}
		records[n].Message = new(about.Message(message.Fact{Type: message.OrderFulfilled}, 1))
	}
	must(b.T, b.engine.Receive(b.Context(), records))
}

// callsIn lets time pass in steps of 10 ms, and counts the calls.
func (b *backlog) callsIn(period time.Duration) int {
	before := b.recipient.calls
	for end := b.now.Add(period); b.now.Before(end); b.now = b.now.Add(10 * time.Millisecond) {
		_, err := b.caller.Claim(b.Context())
		must(b.T, err)
		var outcomes []*engine.Task
		for job := b.caller.Next(); job != nil; job = b.caller.Next() {
			outcomes = append(outcomes, b.caller.Perform(b.Context(), job))
		}
		must(b.T, b.caller.Submit(b.Context(), outcomes))
	}
	return b.recipient.calls - before
}

func (b *backlog) expect(what string, period time.Duration, least, most int) {
	b.Helper()
	if calls := b.callsIn(period); calls < least || calls > most {
		b.Errorf("%s: %d calls in %s, not %d to %d", what, calls, period, least, most)
	}
}

func TestADeadProviderGetsThreeCallsASecondAndItsBacklogGradually(t *testing.T) {
	b := newBacklog(t, 3000, 0, call.Outcome{Status: call.Unknown})
	b.expect("the outage", time.Minute, 170, 195)
	b.recipient.outcome.Status = call.Done
	first := b.callsIn(time.Second)
	if rest := b.callsIn(20 * time.Second); first < 2 || first > 50 || first+rest != 3000 {
		t.Errorf("%d calls in the first second, and %d after it", first, rest)
	}
}

func TestCallsKeepToTheirRate(t *testing.T) {
	newBacklog(t, 1000, 48, call.Outcome{Status: call.Done}).expect("at 48 a second", 10*time.Second, 470, 485)
}

func TestABacklogOfCallsThatAlwaysFailStarvesNoOthers(t *testing.T) {
	for size, failure := range map[int]call.Outcome{2000: {Status: call.Unknown}, 20: {Status: call.Unknown, Throttled: true}} {
		b := newBacklog(t, size, 0, failure)
		b.callsIn(30 * time.Second)
		b.add("good", 200)
		if b.callsIn(5 * time.Second); b.recipient.good != 200 {
			t.Errorf("behind %d calls that end in %+v, %d good ones got through", size, failure, b.recipient.good)
		}
	}
}

func TestABacklogOfCallsThatEachFailAtFirstIsNoLastingOutage(t *testing.T) {
	for failures := 1; failures <= 3; failures++ {
		b := newBacklog(t, 1000, 0, call.Outcome{Status: call.Unknown})
		b.recipient.recoversAfter = failures
		if b.callsIn(30 * time.Second); b.recipient.good != 1000 {
			t.Errorf("with %d failures each, %d got through", failures, b.recipient.good)
		}
	}
}
