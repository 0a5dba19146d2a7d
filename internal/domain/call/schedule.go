package call

import (
	"strconv"
	"time"
)

// Schedule is the state of a provider call that must survive a crash. It is stored on the row that needs the call, such as a payment.
//
// A call waits until it is due, and is then leased to one worker. The lease ends when the worker reports an outcome or gives the call back
// without making it. A lease also expires, which makes the call due again.
type Schedule struct {
	// DueAt is when to make the call. While Leased is set, it is when the lease expires. It is zero while no call is wanted.
	DueAt  time.Time
	Leased bool
	// Unsent is set while it is certain that this database has never sent the request. If the database was restored from a backup, the
	// original database may still have sent it.
	Unsent bool
	// Attempts counts the calls that have brought no final result.
	Attempts int
	// UnknownSince is when the current run of unknown outcomes began, and LastError explains the latest.
	UnknownSince time.Time
	LastError    string
	Trace        string
}

// Lease is a worker's sole right to make one call. It remembers the schedule's earlier state, so that Return can restore that.
type Lease struct {
	Until  time.Time
	dueAt  time.Time
	unsent bool
}

// NewSchedule makes a request due now.
func NewSchedule(request Request, trace string, now time.Time) Schedule {
	// Only a Perform request starts as unsent. Every other intent follows up a request that may already have been sent.
	return Schedule{DueAt: now, Unsent: request.Intent == Perform, Trace: trace}
}

// Due reports whether the call may be leased.
func (s *Schedule) Due(now time.Time) bool { return !s.DueAt.IsZero() && !s.DueAt.After(now) }

// Lease gives the call to a worker. It must be durable before the worker starts: from here on the
// request counts as sent, even if the process dies.
func (s *Schedule) Lease(until time.Time) Lease {
	lease := Lease{Until: until, dueAt: s.DueAt, unsent: s.Unsent}
	s.DueAt, s.Leased, s.Unsent = until, true, false
	return lease
}

// Holds reports whether the lease is the current one.
func (s *Schedule) Holds(lease Lease) bool { return s.Leased && s.DueAt.Equal(lease.Until) }

// Return ends a lease whose call was not begun. The call keeps its place in the queue.
func (s *Schedule) Return(lease Lease) {
	if s.Holds(lease) {
		s.DueAt, s.Leased, s.Unsent = lease.dueAt, false, lease.unsent
	}
}

// Revoke ends the lease of a process that is known to be dead.
func (s *Schedule) Revoke(dueAt time.Time) { s.DueAt, s.Leased = dueAt, false }

// Hurry makes a call that is waiting for its next attempt due now.
func (s *Schedule) Hurry(now time.Time) {
	if !s.Leased && s.DueAt.After(now) {
		s.DueAt = now
	}
}

// Finish ends a lease with its call's outcome. It schedules the next attempt, which is made if the outcome is not a final result.
func (s *Schedule) Finish(lease Lease, key string, outcome Outcome, now time.Time, longestBackoff time.Duration) {
	if !s.Holds(lease) {
		return
	}
	s.Leased, s.Unsent = false, lease.unsent && outcome.Unsent
	switch {
	case outcome.Throttled:
		s.Attempts++ // The provider is up and only throttles, so UnknownSince is not set and the call does not stall.
		s.DueAt = now.Add(max(outcome.RetryAfter, Backoff(key, s.Attempts, 0, longestBackoff)))
	case outcome.Status == Unknown:
		if s.UnknownSince.IsZero() {
			s.UnknownSince, s.Attempts = now, 0
		}
		s.Attempts, s.LastError = s.Attempts+1, outcome.Detail
		s.DueAt = now.Add(max(outcome.RetryAfter, Backoff(key, s.Attempts, now.Sub(s.UnknownSince), longestBackoff)))
	default:
		if !s.UnknownSince.IsZero() {
			s.UnknownSince, s.LastError, s.Attempts = time.Time{}, "", 0
		}
		s.Attempts++
		s.DueAt = now.Add(max(outcome.RetryAfter, doubling(key, s.Attempts, longestPoll)))
	}
}

// Continue is called after Finish if the request has changed, as when the provider gave a new checkpoint. The next call is then not a
// retry, so it gets the earlier due time back. It has no backoff, and goes ahead of calls that have not begun.
func (s *Schedule) Continue(lease Lease) { s.DueAt = lease.dueAt }

// Stalled reports that the call's outcome has been unknown for a given time.
func (s *Schedule) Stalled(now time.Time, after time.Duration) bool {
	return !s.UnknownSince.IsZero() && now.Sub(s.UnknownSince) >= after
}

const (
	firstDelay = 250 * time.Millisecond
	// earlyMaxDelay caps the backoff early in an outage, so that after a short outage all waiting calls are retried within seconds.
	earlyMaxDelay = 8 * time.Second
	// Later the cap is the outage's length divided by outageDivisor: 3 minutes after an hour, for example.
	outageDivisor = 20
	// longestPoll is the longest wait between two polls of a pending operation. Some operations stay pending for weeks, and providers limit
	// how often one may be read.
	longestPoll = 6 * time.Hour
)

// Backoff returns how long to wait before the next attempt, after tries unknown outcomes. The argument age is the time since the first.
func Backoff(key string, tries int, age, longest time.Duration) time.Duration {
	return doubling(key, tries, min(max(earlyMaxDelay, age/outageDivisor), longest))
}

// doubling returns a delay that doubles with each try, up to longest. Jitter from the key puts it between 50% and 100% of that value.
func doubling(key string, tries int, longest time.Duration) time.Duration {
	delay := min(firstDelay<<min(tries-1, 20), longest)
	return delay/2 + time.Duration(fraction(key+strconv.Itoa(tries))*float64(delay/2))
}
