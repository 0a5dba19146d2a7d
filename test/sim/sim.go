// Package sim runs the production services on one goroutine, under a seeded scheduler that injects
// faults, and holds the product's promises against a ledger of its own after every step.
package sim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/saga"
)

const (
	orderTimeout = 10 * time.Minute
	callTimeout  = time.Second
	stallAfter   = 20 * time.Second
	sweepEvery   = orderTimeout / 10
	// maxCalmRounds is far more than any order needs once faults have stopped.
	maxCalmRounds = 200
	// maxWorkRounds is far more steps than a process needs to work off all that is waiting for it.
	maxWorkRounds = 3000
	// maxFailures is far more steps than injected faults ever spoil in a row.
	maxFailures = 500
)

// Outcome is how a seed went.
type Outcome struct {
	// Broken is the first promise that did not hold, or nil.
	Broken error
	// Trace is what happened, a line an event. The same seed gives the same trace.
	Trace string
	// Seen counts what happened by kind, to show that the seeds reach what they are meant to.
	Seen map[string]int
}

type world struct {
	ctx  context.Context
	rng  *rand.Rand
	now  time.Time
	seen map[string]int
	// faultRate is the chance of each fault at each opportunity. It is zero once faults have stopped.
	faultRate float64

	// plans has the named plans. It is empty in a deployment that declares no steps.
	plans map[string]saga.Plan
	// afterSales says that the shop goes on after checkout, and may dispatch and capture later.
	afterSales bool
	// erases says that customers ask to be forgotten.
	erases    bool
	databases []*database
	hosts     []*host
	processes []*process
	// broker is nil on the local bus.
	broker  *broker
	outside *outside
	shop    *shop
	// tills is set in a world whose customers pay in every way. It then takes the place of outside's payment provider.
	tills *tills
	// trade is what the customers of such a world do, and carrier is set if they change their orders.
	trade   trade
	carrier *carrier
	// thaw is what frozen workers will do when they wake.
	thaw []func()
	// lives counts the starts of hosts, and downtime is how long all of them have been down.
	lives        int
	downtime     time.Duration
	fraudPeriods []fraudPeriod
	// flagging is the share of starts with --fraud-action flag.
	flagging   float64
	catchingUp bool
	// replaying is set while the recovery drill sends a day again. The checker has entered that day already.
	replaying bool
	// latestFlags are those of the order service's latest start. The recovery drill sets flags, which every start then keeps to.
	latestFlags flags
	flags       *flags
	// backupAt and restoredAt are set by the recovery drill.
	backupAt, restoredAt time.Time
	// putBackAt is when a copy of the databases was last put back. numbered has what each document's number has stood for.
	putBackAt time.Time
	numbered  map[string]string

	trace  []note
	broken error
}

// note is a line of the trace, not yet formatted: most traces are never read.
type note struct {
	at     time.Time
	format string
	args   []any
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// Run plays one seed: the lives of orders that have one payment, and then a second world. For an even seed its customers pay in other ways,
// and for an odd seed they change their orders. Every fourth seed also plays a shop that records its past orders. The trace is kept if a
// promise breaks, or if it is asked for.
func Run(ctx context.Context, seed uint64, withTrace bool) Outcome {
	outcome := Outcome{Seen: map[string]int{}}
	worlds := []func(*world){(*world).playLives, []func(*world){(*world).playPaying, (*world).playChanging}[seed%2]}
	if seed%4 == 0 {
		worlds = append(worlds, (*world).playMovingIn)
	}
	for act, play := range worlds {
		w := &world{ctx: ctx, rng: rand.New(rand.NewPCG(seed, uint64(act))), now: epoch, seen: outcome.Seen, numbered: map[string]string{}}
		w.outside, w.shop = newOutside(w), newShop(w)
		if play(w); w.broken != nil {
			return Outcome{Broken: w.broken, Trace: w.formatTrace(), Seen: w.seen}
		} else if withTrace {
			outcome.Trace += w.formatTrace()
		}
	}
	return outcome
}

func (w *world) playLives() {
	w.fraudPeriods, w.flagging = []fraudPeriod{{Rule: pick(w, fraudRules)}}, pick(w, []float64{0, 0, 0.5, 1})
	if w.afterSales = w.chance(0.45); w.chance(0.4) {
		w.plans = map[string]saga.Plan{"first": w.inventPlan(), "second": w.inventPlan()}
	}
	w.deploy()
	w.shop.open()
	w.erases = w.chance(0.4)

	w.faultRate = pick(w, []float64{0.01, 0.04, 0.12})
	w.rage(60 + w.rng.IntN(340))
	if w.afterSales { // Few orders get through a storm, so they are helped to their end before a second one.
		resume := w.pauseFaults()
		w.revive()
		w.calm()
		resume()
		w.rage(60 + w.rng.IntN(240))
	}
	w.faultRate = 0
	w.log("faults stop")
	w.calmWithListenerDown()
	w.calm()
	if w.afterSales && w.chance(0.5) {
		w.endHoldsAtProvider()
	}
	w.letHoldsExpire()
	if w.broken == nil && w.chance(0.25) {
		w.loseADay()
		w.letHoldsExpire()
	}
	if w.broken == nil {
		w.checkEnding()
	}
}

func (w *world) formatTrace() string {
	var trace strings.Builder
	for _, n := range w.trace {
		fmt.Fprintf(&trace, "%10.3fs  %s\n", n.at.Sub(epoch).Seconds(), fmt.Sprintf(n.format, n.args...))
	}
	return w.shop.shortNames().Replace(trace.String())
}

func (w *world) rage(steps int) {
	for ; steps > 0 && w.broken == nil; steps-- {
		w.storm()
		w.check()
	}
}

// storm takes one step, chosen by the seed.
func (w *world) storm() {
	w.now = w.now.Add(time.Duration(w.rng.IntN(40_000)) * time.Microsecond)
	switch roll := w.rng.IntN(100); {
	case roll < 10:
		w.shop.act()
	case roll < 13 && strings.HasPrefix(string(w.outside.outage), "loses") && w.chance(0.5):
		w.shop.awaitStalls()
	case roll < 13:
		w.now = w.now.Add(pick(w, []time.Duration{time.Second, 8 * time.Second, stallAfter}))
	case roll < 16 && len(w.thaw) > 0:
		w.wake()
	case roll >= 84 && roll < 88 && w.erases && len(w.shop.requests) > 0:
		w.shop.erase(pick(w, w.shop.requests).bought.CustomerID)
	case roll >= 88 && roll < 97 && w.afterSales:
		w.shop.actAfterSale()
	case roll >= 97 && len(w.outside.tickets) > 0:
		w.outside.closeTicket()
	case roll < 17 && w.outside.outage != "" && w.chance(0.5):
		w.log("the providers are back")
		w.outside.outage = ""
	case w.fault("provider outage", 0.15):
		w.outside.outage = pick(w, []outage{
			refusesConnections, answersErrors, losesReplies, losesBookings, losesRefunds, losesRefunds, losesRefunds,
		})
	case w.fault("deadline", 0.05):
		w.passDeadline()
	case w.fault("long downtime", 0.04):
		w.stayDown()
	case w.fault("restore", 0.04):
		w.restore()
	case w.fault("another fraud rule", 0.06):
		w.changeFraudRule()
	case w.fault("locked listener", 0.04):
		w.database(pick(w, []string{"sales", "audit"})).locked = true
	case w.broker != nil && w.fault("rewind", 0.2):
		w.broker.rewind(pick(w, w.databases).schema.Service)
	case w.broker != nil && w.fault("wipe", 0.03):
		w.broker.wipe()
	case w.fault("crash", 0.5):
		pick(w, w.hosts).crash()
	case len(w.outside.refunds) > 0 && w.fault("late refund failure", 0.5):
		w.outside.failRefund(w.rng.IntN(len(w.outside.refunds)))
	default:
		w.workOnce()
	}
	w.revive()
}

// workOnce has one process take one step. Most processes have nothing to do, so it looks until one has.
func (w *world) workOnce() {
	for range len(w.processes) {
		if pick(w, w.processes).work() {
			return
		}
	}
}

// tick is the hosts' clock. Like a real one, it never gives two commits the same time.
func (w *world) tick() time.Time {
	w.now = w.now.Add(time.Microsecond)
	return w.now
}

// pauseFaults stops all faults until the returned function is called.
func (w *world) pauseFaults() (resume func()) {
	rate := w.faultRate
	w.faultRate = 0
	return func() { w.faultRate = rate }
}

// workOff has every process take some steps, until none has any to take.
func (w *world) workOff(steps func(*process) []bool) {
	for round, busy := 0, true; busy && w.broken == nil; round++ {
		if busy = false; round == maxWorkRounds {
			w.fail("the services keep each other busy without end")
		}
		for _, p := range w.processes {
			if slices.Contains(steps(p), true) {
				busy = true
				w.check()
			}
		}
	}
}

// finishCalls lets everything run until no call waits. No deadline helps, so that a lost message shows.
func (w *world) finishCalls() {
	for range maxCalmRounds {
		w.workOff(func(p *process) []bool { return []bool{p.consume(true), p.claim(), p.call(), p.record(), p.relay()} })
		switch {
		case w.broken != nil:
			return
		case len(w.thaw) > 0:
			for len(w.thaw) > 0 {
				w.wake()
			}
		case len(w.outside.tickets) > 0:
			w.outside.closeTicket()
		case w.callsWait():
			w.now = w.now.Add(time.Hour)
		case !w.outside.resendWebhooks():
			return
		}
	}
	w.fail("calls were still waiting long after the faults stopped")
}

// calm lets everything run without faults, with an operator who follows the runbook.
func (w *world) calm() {
	w.endOutages()
	w.shop.resend()
	for range maxCalmRounds {
		if w.finishCalls(); w.shop.retryIfMessagesAreLost() {
			continue
		}
		for _, r := range w.shop.requests {
			w.shop.mendFailedStrayRefund(r)
			w.checkBalance(r, w.shop.read(r.id))
		}
		if w.broken != nil || !w.shop.tidy() {
			return
		}
	}
	w.fail("things were still happening long after the faults stopped")
}

// calmWithListenerDown shows that checkout does not need the listeners whose databases are still locked.
func (w *world) calmWithListenerDown() {
	listenerDown := slices.ContainsFunc(w.databases, func(db *database) bool { return db.locked })
	if !listenerDown || w.broker != nil && w.broker.wiped {
		return
	}
	w.outside.outage = ""
	w.shop.resend()
	w.finishCalls()
	for _, r := range w.shop.requests {
		if o := w.shop.read(r.id); !o.Status.Final() && o.Attention == "" {
			w.fail("%s is stuck at %s while a listener is down", r.id, o.Status)
		}
	}
}

func (w *world) wake() {
	i := w.rng.IntN(len(w.thaw))
	act := w.thaw[i]
	w.thaw = append(w.thaw[:i], w.thaw[i+1:]...)
	act()
}

// fault decides whether a fault strikes now. The weight scales the seed's rate.
func (w *world) fault(name string, weight float64) bool {
	if w.faultRate == 0 || w.rng.Float64() >= w.faultRate*weight {
		return false
	}
	w.seen[name]++
	w.log("FAULT: %s", name)
	return true
}

func (w *world) chance(p float64) bool { return w.rng.Float64() < p }

func pick[T any](w *world, from []T) T { return from[w.rng.IntN(len(from))] }

func (w *world) log(format string, args ...any) {
	if w.broken == nil { // What follows a broken promise explains nothing.
		w.trace = append(w.trace, note{at: w.now, format: format, args: args})
	}
}

func (w *world) fail(format string, args ...any) {
	if w.broken == nil {
		broken := fmt.Errorf(format, args...)
		w.log("BROKEN: %v", broken)
		w.broken = broken
		for _, r := range w.shop.accepted() {
			if strings.Contains(broken.Error(), r.id) && w.database("orders").rows["orders"][r.id] != nil {
				w.traceOperations(w.shop.read(r.id))
			}
		}
	}
}

// traceOperations ends the trace with the product's own view of an order's money, for whoever looks into a broken promise.
func (w *world) traceOperations(o *order.Order) {
	add := func(format string, args ...any) { w.trace = append(w.trace, note{w.now, format, args}) }
	add("%s is %s with %+v, and attention %q", o.ID, o.Status, show(o), o.Attention)
	for _, op := range o.Ledger {
		var history []string
		for _, outcome := range op.Outcomes {
			history = append(history, strings.TrimSpace(fmt.Sprint(outcome.Status, " ", outcome.Moved, " ", outcome.Reference, outcome.Other)))
		}
		add("%s has the %s %s of %v: %s", o.ID, op.Kind, op.ID(), op.Amount, strings.Join(history, ", "))
	}
	for _, c := range o.Bookings {
		add("%s has the call %s for the lines %v: %+v", o.ID, c.ID(), c.Lines, c.Outcomes)
	}
	for _, sale := range o.AfterSales {
		add("%s has the %s entry %s, which takes %d off its worth (stock moved: %t)", o.ID, sale.Entry.Kind, sale.Part,
			sale.Entry.Credited().Total(), sale.Moved)
	}
}

var errFault = errors.New("injected fault")
