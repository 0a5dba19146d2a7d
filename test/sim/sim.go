// Package sim runs the production services on one goroutine, under a seeded scheduler that injects
// faults, and holds the product's promises against a ledger of its own after every step.
package sim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/service"
)

const (
	orderTimeout = 10 * time.Minute
	callTimeout  = time.Second
	stallAfter   = 20 * time.Second
	// maxCalmRounds is far more than any order needs once faults have stopped.
	maxCalmRounds = 60
)

var fraudRule = fraud.Rule{MaxOrders: 3, Window: 2 * time.Second}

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

	databases []*database
	processes []*process
	broker    *broker
	outside   *outside
	shop      *shop
	// thaw is what frozen workers will do when they wake.
	thaw []func()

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

// Run plays one seed. The trace is kept if a promise breaks, or if it is asked for.
func Run(ctx context.Context, seed uint64, withTrace bool) Outcome {
	w := &world{ctx: ctx, rng: rand.New(rand.NewPCG(seed, 0)), now: epoch, seen: map[string]int{}}
	w.broker, w.outside, w.shop = newBroker(w), newOutside(w), newShop(w)
	for _, schema := range service.Schemas {
		db := newDatabase(schema)
		w.databases = append(w.databases, db)
		instances := 1 + w.rng.IntN(2)
		for n := range instances {
			w.processes = append(w.processes, newProcess(w, db, n+1, instances == 1))
		}
	}
	w.shop.open()

	w.faultRate = pick(w, []float64{0.01, 0.04, 0.12})
	for steps := 60 + w.rng.IntN(240); steps > 0 && w.broken == nil; steps-- {
		w.storm()
		w.check()
	}
	w.faultRate = 0
	w.log("faults stop")
	w.calm()
	if w.broken == nil {
		w.checkEnding()
	}

	outcome := Outcome{Broken: w.broken, Seen: w.seen}
	if w.broken != nil || withTrace {
		var trace strings.Builder
		for _, n := range w.trace {
			fmt.Fprintf(&trace, "%10.3fs  %s\n", n.at.Sub(epoch).Seconds(), fmt.Sprintf(n.format, n.args...))
		}
		outcome.Trace = trace.String()
	}
	return outcome
}

// storm takes one step, chosen by the seed.
func (w *world) storm() {
	w.now = w.now.Add(time.Duration(w.rng.IntN(40_000)) * time.Microsecond)
	switch roll := w.rng.IntN(100); {
	case roll < 8:
		w.shop.act()
	case roll < 11:
		w.now = w.now.Add(pick(w, []time.Duration{time.Second, 8 * time.Second, stallAfter}))
	case roll < 14 && len(w.thaw) > 0:
		w.wake()
	case w.fault("deadline", 0.05):
		w.now = w.now.Add(orderTimeout)
		w.instance("orders").sweep()
	case w.fault("rewind", 0.2):
		w.broker.rewind(pick(w, w.databases).schema.Service)
	case w.fault("wipe", 0.03):
		w.broker.wipe()
	case w.fault("crash", 0.5):
		pick(w, w.processes).crash()
	case len(w.outside.refunds) > 0 && w.fault("late refund failure", 0.5):
		w.outside.failRefund()
	default:
		// Most processes have nothing to do, so look until one has.
		for range len(w.processes) {
			if pick(w, w.processes).work() {
				break
			}
		}
	}
	for _, p := range w.processes {
		p.reviveIfDead()
	}
}

// calm lets everything run without faults. No deadline helps unless an order is waiting for one,
// so that a lost message shows.
func (w *world) calm() {
	w.shop.resend()
	for range maxCalmRounds {
		for busy := true; busy && w.broken == nil; {
			busy = false
			for _, p := range w.processes {
				busy = p.workOff() || busy
				w.check()
			}
		}
		switch {
		case w.broken != nil:
			return
		case len(w.thaw) > 0:
			w.wake()
		case w.callsWait():
			w.now = w.now.Add(time.Hour)
		case !w.shop.tidy():
			return
		}
	}
	w.fail("things were still happening long after the faults stopped")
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
	w.trace = append(w.trace, note{at: w.now, format: format, args: args})
}

func (w *world) fail(format string, args ...any) {
	if w.broken == nil {
		w.broken = fmt.Errorf(format, args...)
		w.log("BROKEN: %v", w.broken)
	}
}

var errFault = errors.New("injected fault")
