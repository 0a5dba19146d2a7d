package engine

import (
	"cmp"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/process/retry"
)

const (
	// A call is leased only if a worker can start it within about lookAhead, judged by how many calls
	// were answered in the last such stretch. Leasing just one a worker would cost a commit for every
	// few dozen calls to a fast provider.
	lookAhead = 100 * time.Millisecond
	// maxLeased bounds that for a provider that takes no time at all.
	maxLeased = 4 * DefaultMaxBatch
	// A call that has not begun after maxQueueWait is given back, for whichever instance has room first.
	maxQueueWait = time.Second
	// leaseMargin is how much longer a lease lasts than its call may.
	leaseMargin = 5 * time.Second
	// claimPause lets calls that come due close together share a claim.
	claimPause = 5 * time.Millisecond
	// remindEvery is how often the log repeats that a provider is down.
	remindEvery = time.Minute
)

// Job is a leased call.
type Job struct {
	row      rowRef
	request  call.Request
	trace    string
	lease    call.Lease
	firstTry bool
}

// dispatcher is one process's side of a provider's calls: the provider's health, the pace that
// follows from it, and the queue of leased calls that wait for a worker.
type dispatcher struct {
	engine *Engine
	log    *slog.Logger
	limits CallLimits
	// idle is set in a process that serves the service's requests but does not run it.
	idle atomic.Bool
	// unrecorded counts the leases of this process that it has yet to end.
	unrecorded atomic.Int64
	// wakeClaimer wakes the goroutine that claims, and wakeWorker a worker.
	wakeClaimer, wakeWorker retry.Signal

	mu               sync.Mutex
	health           call.Health
	pace             *rate.Limiter
	queue, withdrawn []*Job
	calling          int
	// answers counts the calls that were answered in the stretch of lookAhead that began at countedFrom,
	// and earlierAnswers those of the stretch before.
	answers, earlierAnswers int
	countedFrom             time.Time
	// backlog is set while due calls wait in the table.
	backlog bool
	probes  call.ProbePicker[rowRef]
	polls   call.PollBudget
	// expected is when Claim should next be called.
	expected   time.Time
	remindedAt time.Time
	warnings   *rate.Limiter
}

func newDispatcher(e *Engine, log *slog.Logger, limits CallLimits) *dispatcher {
	const warningsAtOnce = 10
	return &dispatcher{
		engine: e, log: log, limits: limits, wakeClaimer: retry.NewSignal(), wakeWorker: retry.NewSignal(), backlog: true,
		pace: rate.NewLimiter(1, 1), warnings: rate.NewLimiter(1, warningsAtOnce),
	}
}

func (d *dispatcher) leaseTime() time.Duration { return d.limits.Timeout + leaseMargin }

// Health is how this process finds the provider.
func (d *dispatcher) Health() call.Health {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.health
}

// room returns how many calls may be leased now, and whether older ones wait in the table.
func (d *dispatcher) room() (room int, backlog bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.idle.Load() {
		return 0, d.backlog
	}
	now := d.engine.Now()
	d.countAnswers(now, 0)
	room = d.limits.Workers + min(max(d.answers, d.earlierAnswers), maxLeased) - d.calling - len(d.queue)
	if d.paced(now) {
		room = min(room, int(d.pace.TokensAt(now)))
	}
	return max(room, 0), d.backlog
}

func (d *dispatcher) countAnswers(now time.Time, more int) {
	switch age := now.Sub(d.countedFrom); {
	case age >= 2*lookAhead:
		d.answers, d.earlierAnswers, d.countedFrom = 0, 0, now
	case age >= lookAhead:
		d.answers, d.earlierAnswers, d.countedFrom = 0, d.answers, now
	}
	d.answers += more
}

// paced brings the pace up to date, and reports whether there is any.
func (d *dispatcher) paced(now time.Time) bool {
	perSecond := min(d.health.Rate(now), cmp.Or(d.limits.Rate, math.Inf(1)))
	if math.IsInf(perSecond, 1) {
		return false
	}
	d.pace.SetLimitAt(now, rate.Limit(perSecond))
	d.pace.SetBurstAt(now, max(1, int(perSecond*lookAhead.Seconds())))
	return true
}

// whenRoom returns when there may be room again. A call that ends brings that forward.
func (d *dispatcher) whenRoom() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, wait := d.engine.Now(), maxQueueWait/4
	d.backlog = true
	if d.paced(now) && d.pace.TokensAt(now) < 1 {
		wait = min(maxQueueWait, time.Duration((1-d.pace.TokensAt(now))/float64(d.pace.Limit())*float64(time.Second)))
	}
	return now.Add(wait)
}

// setBacklog notes what a claim found. If it found a few calls, their own commit clears the backlog.
func (d *dispatcher) setBacklog(moreThanRoom, none bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.backlog = moreThanRoom || (d.backlog && !none)
	if !moreThanRoom && !d.health.Patchy(d.engine.Now()) {
		d.probes = call.ProbePicker[rowRef]{}
	}
}

func (d *dispatcher) pollsAvailable() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.polls.Available(d.engine.Now())
}

// choose picks the calls to claim, given as many of the oldest as there is room for, and whether those are all.
func (d *dispatcher) choose(oldest []dueCall, all bool) []rowRef {
	d.mu.Lock()
	defer d.mu.Unlock()
	rows := make([]rowRef, len(oldest))
	for i, due := range oldest {
		if rows[i] = due.row; due.poll {
			d.polls.Spend()
		}
	}
	if now := d.engine.Now(); !all && d.health.Patchy(now) {
		return d.probes.Pick(rows, now)
	}
	return rows
}

// expectRepeat has a call claimed again when its backoff ends.
func (d *dispatcher) expectRepeat(row rowRef, schedule call.Schedule) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.claimBy(schedule.DueAt)
	if !schedule.UnknownSince.IsZero() {
		d.probes.Failed(row, schedule)
	}
}

// leasing is what one commit did with its due calls.
type leasing struct {
	leased []*Job
	// left says that some were left in the table, and untried has the rows of those that have had no try.
	left    bool
	untried []rowRef
	// caughtUp says that no others wait there.
	caughtUp bool
}

func (d *dispatcher) enqueue(l leasing) {
	leased := l.leased
	d.unrecorded.Add(int64(len(leased)))
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.engine.Now()
	if len(leased) > 0 {
		if d.paced(now) {
			d.pace.ReserveN(now, min(len(leased), d.pace.Burst()))
		}
		d.queue = append(d.queue, leased...)
		d.wakeWorker.Notify()
	}
	d.backlog = l.left || (d.backlog && !l.caughtUp)
	if l.left {
		d.probes.Untried(l.untried...)
		d.claimBy(now)
	}
}

// Next takes the oldest leased call, for Perform. It returns nil if there is none.
func (d *dispatcher) Next() *Job {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.queue) == 0 {
		return nil
	}
	job := d.queue[0]
	d.queue[0], d.queue, d.calling = nil, d.queue[1:], d.calling+1
	if len(d.queue) > 0 {
		d.wakeWorker.Notify()
	}
	return job
}

// finish frees a worker. The outcome is nil if it made no call.
func (d *dispatcher) finish(job *Job, outcome *call.Outcome) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.engine.Now()
	d.calling--
	if outcome != nil {
		d.observe(job, *outcome, now)
	}
	if d.backlog {
		d.claimBy(now)
	}
}

func (d *dispatcher) observe(job *Job, outcome call.Outcome, now time.Time) {
	before := d.health
	d.health.Observe(outcome, job.firstTry, now)
	if outcome.Status != call.Unknown {
		d.countAnswers(now, 1)
	}
	if settled := outcome.Status == call.Done || outcome.Status == call.Refused; settled && !job.firstTry {
		d.polls.Reward()
	}
	switch down := d.health.Down(); {
	case down && now.Sub(d.remindedAt) >= remindEvery:
		d.remindedAt = now
		d.log.Warn("the provider is down or asks for fewer calls, so only probes go out",
			"since", d.health.DownSince, "detail", d.health.Cause)
	case !down && before.Down() && !d.remindedAt.Before(before.DownSince):
		d.log.Info("the provider answers again, and the calls that waited are let in gradually")
	}
	if d.health.Down() && !before.Down() {
		d.withdrawWhere(func(*Job) bool { return true })
	}
}

// withdraw takes a row's call out of the queue, if it has not begun.
func (d *dispatcher) withdraw(row rowRef) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.withdrawWhere(func(job *Job) bool { return job.row == row })
}

func (d *dispatcher) withdrawWhere(matches func(*Job) bool) {
	d.queue = slices.DeleteFunc(d.queue, func(job *Job) bool {
		if !matches(job) {
			return false
		}
		d.withdrawn = append(d.withdrawn, job)
		d.claimBy(d.engine.Now())
		return true
	})
}

// takeWithdrawn returns the calls that were withdrawn, and those that have waited too long for a worker.
func (d *dispatcher) takeWithdrawn() []*Job {
	d.mu.Lock()
	defer d.mu.Unlock()
	stale := d.engine.Now().Add(d.leaseTime() - maxQueueWait)
	d.withdrawWhere(func(job *Job) bool { return job.lease.Until.Before(stale) })
	withdrawn := d.withdrawn
	d.withdrawn = nil
	d.unrecorded.Add(-int64(len(withdrawn)))
	return withdrawn
}

// expect has Claim called by the given time.
func (d *dispatcher) expect(due time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.claimBy(due)
}

// untilClaim returns how long it is until Claim is expected. If that is now, it takes the expectation as met.
func (d *dispatcher) untilClaim() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	wait := d.expected.Sub(d.engine.Now())
	if wait <= 0 {
		d.expected = time.Time{}
	}
	return wait
}

func (d *dispatcher) claimBy(due time.Time) {
	if d.expected.IsZero() || due.Before(d.expected) {
		d.expected = due
		d.wakeClaimer.Notify()
	}
}

// logUnknown logs an order's first unknown outcome and ever fewer after it. While the provider is down,
// the line that says so stands for all.
func (d *dispatcher) logUnknown(request call.Request, outcome call.Outcome, tries int) {
	health, powerOfTwo := d.Health(), tries&(tries-1) == 0
	if outcome.Status == call.Unknown && powerOfTwo && !health.Down() && d.warnings.AllowN(d.engine.Now(), 1) {
		d.log.Warn("a call's outcome is unknown, so it will be made again", "orderId", request.OrderID,
			"operation", request.Operation, "tries", tries, "detail", outcome.Detail)
	}
}
