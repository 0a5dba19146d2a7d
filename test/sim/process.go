package sim

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/iso4217"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/step"
)

// process is one instance of one service. A crash forgets all of it but its database.
type process struct {
	world  *world
	db     *database
	number int
	alone  bool

	dead         bool
	set          *service.Set
	engine       *engine.Engine
	subscription bus.Subscription
	// outcomes are of calls that were made, and are not yet recorded.
	outcomes []*engine.Task
}

func newProcess(w *world, db *database, number int, alone bool) *process {
	p := &process{world: w, db: db, number: number, alone: alone}
	p.start()
	return p
}

func (p *process) String() string { return fmt.Sprintf("%s#%d", p.db.schema.Service, p.number) }

// start picks the flow anew each time, so orders of every flow run side by side.
func (p *process) start() {
	w := p.world
	p.dead, p.outcomes = false, nil
	p.engine = engine.New(engine.Config{
		Schema: p.db.schema, Store: connection{p.db.store, p}, Bus: producer{p: p}, Now: func() time.Time { return w.now },
		Log: slog.New(slog.DiscardHandler), Currencies: iso4217.WithDefault("USD"), MaxBatch: pick(w, []int{1, 3, 100}), Alone: p.alone,
	})
	provider := line{p}
	p.set = service.NewSet(service.Settings{
		Orders: orders.Config{
			Flow: pick(w, []message.Flow{message.Choreography, message.Orchestration}), Plan: pick(w, []saga.Plan{saga.ReserveFirst(), saga.ChargeFirst()}),
			Timeout: orderTimeout, NewID: w.shop.newID, Slot: strconv.Itoa(p.number),
			Barrier: func(context.Context) error { return nil }, // No promise may depend on it.
		},
		Fraud: fraudRule, Payment: step.Provider{Provider: provider}, Shipping: step.Provider{Provider: provider}, Notification: provider,
		Calls: engine.CallLimits{Timeout: callTimeout, StallAfter: stallAfter, LongestBackoff: time.Minute},
	}, p.engine)
	p.subscription = p.engine.Subscription()
}

// instance picks one of a service's processes.
func (w *world) instance(service string) *process {
	for {
		if p := pick(w, w.processes); p.db.schema.Service == service {
			return p
		}
	}
}

// survives is asked on both sides of every effect. A process that has died has no further effect.
func (p *process) survives() bool {
	if !p.dead && p.world.fault("crash between effects", 0.3) {
		p.crash()
	}
	return !p.dead
}

func (p *process) crash() {
	p.world.log("%s crashes", p)
	p.dead = true
}

func (p *process) reviveIfDead() {
	if p.dead {
		p.start()
	}
}

// work takes one step that the process has work for, and reports whether there was any.
func (p *process) work() bool {
	switch roll := p.world.rng.IntN(10); {
	case roll < 3:
		return p.relay() || p.consume(false)
	case roll < 6:
		return p.consume(false) || p.relay()
	case roll < 9:
		return p.record() || p.call()
	}
	return p.claim()
}

// workOff takes every kind of step.
func (p *process) workOff() (busy bool) {
	for _, did := range []bool{p.consume(true), p.claim(), p.call(), p.record(), p.relay()} {
		busy = busy || did
	}
	return busy
}

// expect lets a step fail only while faults are injected.
func (p *process) expect(err error) bool {
	if err != nil && p.world.faultRate == 0 {
		p.world.fail("%s failed with no fault injected: %w", p, err)
	}
	return err == nil
}

func (p *process) relay() bool {
	if p.db.parcels == 0 {
		return false
	}
	_, err := p.engine.Relay(p.world.ctx)
	p.expect(err)
	return true
}

func (p *process) consume(all bool) bool {
	w := p.world
	records, commit := w.broker.poll(p.subscription, all)
	if len(records) == 0 {
		return false
	}
	if frozen := p.engine; w.fault("frozen consumer", 1) {
		w.thaw = append(w.thaw, func() {
			w.log("%s wakes and reads %v", p, summary(records))
			p.expect(frozen.Receive(w.ctx, records))
		})
		return true
	}
	w.log("%s reads %v", p, summary(records))
	if p.expect(p.engine.Receive(w.ctx, records)) && p.survives() {
		commit()
	}
	return true
}

func (p *process) claim() bool {
	runner := p.engine.Runner()
	if runner == nil {
		return false
	}
	before := len(runner.Ready())
	_, err := runner.Claim(p.world.ctx)
	return !p.expect(err) || len(runner.Ready()) > before
}

func (p *process) call() bool {
	w, runner := p.world, p.engine.Runner()
	if runner == nil || len(runner.Ready()) == 0 {
		return false
	}
	outcome := runner.Perform(w.ctx, <-runner.Ready())
	if w.fault("frozen worker", 1) {
		w.thaw = append(w.thaw, func() {
			w.log("a worker of %s wakes and records its call", p)
			p.expect(runner.Submit(w.ctx, []*engine.Task{outcome}))
		})
	} else {
		p.outcomes = append(p.outcomes, outcome)
	}
	return true
}

func (p *process) record() bool {
	if len(p.outcomes) == 0 {
		return false
	}
	p.world.log("%s records %d calls", p, len(p.outcomes))
	if p.expect(p.engine.Runner().Submit(p.world.ctx, p.outcomes)) {
		p.outcomes = nil
	}
	return true
}

func (p *process) sweep() {
	p.world.log("%s applies deadlines", p)
	p.expect(p.set.Orders.Sweep(p.world.ctx))
}
