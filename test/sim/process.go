package sim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service"
	"ordersaga/internal/service/invoicing"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/step"
	"ordersaga/internal/wire/iso4217"
)

// process is one instance of one service.
type process struct {
	*host
	db     *database
	number int

	set          *service.Set
	engine       *engine.Engine
	subscription bus.Subscription
	// outcomes are of calls that were made, and are not yet recorded.
	outcomes []*engine.Task
	// fetched is how many rows the outbox had had when the feed last read it.
	fetched int
	// failures counts the steps that have failed since one last succeeded.
	failures int
}

func (p *process) String() string { return fmt.Sprintf("%s#%d", p.db.schema.Service, p.number) }

// flags are the order service's settings that decide what becomes of a new order.
type flags struct {
	flow     message.Flow
	plan     saga.Plan
	dispatch purchase.DispatchMode
	capture  purchase.CaptureMode
}

func (w *world) providerNames() []string {
	if w.tills != nil {
		return []string{cards, giftCards}
	}
	return []string{cards}
}

func (w *world) paymentProviders(p *process) map[string]payment.Provider {
	providers := map[string]payment.Provider{}
	for _, name := range w.providerNames() {
		providers[name] = payment.Provider{Provider: step.Provider{Kind: "http", Provider: line{p, name}}}
	}
	return providers
}

// start picks the flow and the sizes anew each time, so orders of every flow run side by side.
func (p *process) start() {
	w := p.world
	config := engine.Config{
		Schema: p.db.schema, Store: connection{p.db.store, p, p.life}, Now: w.tick,
		Log: slog.New(faultsOnly{world: w}), Currencies: iso4217.WithDefault("USD"), MaxBatch: pick(w, []int{1, 3, 100}), Alone: p.alone,
		DeclaredSteps: len(w.plans) > 0, Secret: "the shop's secret",
		BackupAt: w.backupAt, RestoredAt: w.restoredAt, JoinedAt: w.restoredAt,
	}
	if p.db.schema.Service == invoicing.Schema.Service && w.putBackAt.After(w.restoredAt) {
		config.JoinedAt = w.putBackAt // A plain copy cannot know that it is one, so the manual has the operator give --adopt-store invoicing.
	}
	if w.broker != nil {
		config.Bus = producer{p: p}
	}
	p.engine, p.outcomes, p.fetched = engine.New(config), nil, -1
	provider := line{p: p}
	flow, plans := pick(w, []message.Flow{message.Choreography, message.Orchestration}), map[string]saga.Plan{"": pick(w, builtInPlans)}
	if maps.Copy(plans, w.plans); len(w.plans) > 0 {
		flow = message.Orchestration
	}
	endpoints := map[message.Step]engine.Provider{}
	for _, step := range declaredSteps {
		endpoints[step] = provider
	}
	dispatch, capture := purchase.OnBooking, purchase.Immediately
	if w.afterSales {
		dispatch, capture = pick(w, []purchase.DispatchMode{dispatch, purchase.OnReport}), pick(w, []purchase.CaptureMode{
			capture, purchase.OnDispatch,
		})
	}
	if w.flags != nil {
		flow, plans[""], dispatch, capture = w.flags.flow, w.flags.plan, w.flags.dispatch, w.flags.capture
	} else if p.db.schema.Service == "orders" {
		w.latestFlags = flags{flow, plans[""], dispatch, capture}
	}
	p.set = service.NewSet(service.Settings{
		Orders: orders.Config{
			Flow: flow, Plans: plans, StepTimeouts: stepTimeouts, Dispatch: dispatch, Capture: capture, FlagFraud: w.flagsFraud(),
			Timeout: orderTimeout, SweepEvery: sweepEvery, Slot: strconv.Itoa(p.number), PaymentProviders: w.providerNames(),
			Barrier: func(context.Context) error { return nil }, // No promise may depend on it.
		},
		Fraud: w.fraudRule(), Steps: endpoints, Notification: provider,
		Payments: w.paymentProviders(p), Shipping: step.Provider{Provider: provider},
		Calls: engine.CallLimits{
			Timeout: callTimeout, Workers: pick(w, []int{1, 2, 64}), StallAfter: stallAfter, LongestBackoff: time.Minute,
		},
	}, p.engine)
	p.subscription = p.engine.Subscription()
	if p.set.Fraud != nil {
		p.expect(p.set.Fraud.Adopt(w.ctx, time.Time{}))
	}
}

// instance picks one of a service's processes.
func (w *world) instance(service string) *process {
	for {
		if p := pick(w, w.processes); p.db.schema.Service == service {
			return p
		}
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

// expect lets a step fail only while faults are injected, or its database is locked. An error that keeps coming is no injected fault.
func (p *process) expect(err error) bool {
	switch {
	case err == nil:
		p.failures = 0
	case errors.Is(err, errLocked):
	case p.world.faultRate == 0:
		p.world.fail("%s failed with no fault injected: %w", p, err)
	case p.failures == maxFailures:
		p.world.fail("%s fails every time: %w", p, err)
	default:
		p.failures++
	}
	return err == nil
}

func (p *process) relay() bool {
	feed := p.engine.Feed()
	switch {
	case feed != nil:
		return p.fetch(feed)
	case p.db.outboxRows == 0:
		return false
	}
	_, err := p.engine.Relay(p.world.ctx)
	p.expect(err)
	return true
}

// fetch reads what is new in the outbox, and trims what is old.
func (p *process) fetch(feed *engine.Feed) bool {
	if p.db.outboxRows == 0 {
		return false
	}
	news := p.fetched != p.db.published
	p.fetched = p.db.published
	for more := news; more; { // A long outbox takes several fetches, which the product's loop makes at once.
		var err error
		more, err = feed.Fetch(p.world.ctx)
		p.expect(err)
	}
	p.expect(feed.Trim(p.world.ctx))
	return news
}

// deliver has the process read from the feeds of its host: from one that has something, or from all.
func (p *process) deliver(all bool) (busy bool) {
	w := p.world
	for _, i := range w.rng.Perm(len(p.processes)) {
		// Half of the time two feeds come in one delivery.
		publisher, feeds := p.processes[i], []*engine.Feed{p.processes[i].engine.Feed()}
		if other := w.rng.IntN(2 * len(p.processes)); other < len(p.processes) && other != i {
			feeds = append(feeds, p.processes[other].engine.Feed())
		}
		_, delivered, err := p.engine.Deliver(w.ctx, feeds...)
		if p.expect(err); delivered {
			w.log("%s reads the feed of %s", p, publisher)
			if busy = true; !all {
				break
			}
		}
	}
	return busy
}

func (p *process) consume(all bool) bool {
	w := p.world
	if w.broker == nil {
		return p.deliver(all)
	}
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
	err := p.engine.Receive(w.ctx, records)
	if p.expect(err) && p.survives() {
		commit()
	}
	return !errors.Is(err, errLocked)
}

func (p *process) claim() (busy bool) {
	for _, caller := range p.engine.Callers() {
		before := p.db.commits
		_, err := caller.Claim(p.world.ctx)
		if health := caller.Health(); health.Down() {
			p.world.seen["open circuit breaker"]++
		}
		busy = !p.expect(err) || p.db.commits > before || busy
	}
	return busy
}

func (p *process) call() bool {
	callers := p.engine.Callers()
	return slices.ContainsFunc(p.world.rng.Perm(len(callers)), func(i int) bool { return p.callWith(callers[i]) })
}

func (p *process) callWith(caller *engine.Caller) bool {
	w, job := p.world, caller.Next()
	if job == nil {
		return false
	}
	refunds := len(w.outside.refunds)
	outcome := caller.Perform(w.ctx, job)
	w.outside.overtakeAnswer(len(w.outside.refunds) > refunds)
	if w.fault("frozen worker", 1) {
		w.thaw = append(w.thaw, func() {
			w.log("a worker of %s wakes and records its call", p)
			p.expect(caller.Submit(w.ctx, []*engine.Task{outcome}))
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
	if p.expect(p.engine.Callers()[0].Submit(p.world.ctx, p.outcomes)) {
		p.outcomes = nil
	}
	return true
}

func (p *process) sweep() {
	p.world.log("%s applies deadlines", p)
	paid := slices.DeleteFunc(p.world.shop.accepted(), func(r *request) bool {
		if status := p.db.cell("orders", r.id, "status").Text; status != "PAID" && status != "PENDING_STOCK" {
			return true
		}
		o := p.world.shop.read(r.id)
		return o.Progress[message.Payment].Result != message.Done || o.Waiting()
	})
	p.expect(p.set.Orders.Sweep(p.world.ctx))
	for _, r := range paid {
		if p.world.seen["deadline of a paid order"]++; p.db.cell("orders", r.id, "reason").Text == "TIMEOUT" {
			p.world.fail("%s is paid, and the deadline has cancelled it", r.id)
		}
	}
}

// faultsOnly breaks the run if a task fails on its own, which only a bug can cause.
type faultsOnly struct {
	slog.Handler
	world *world
}

func (faultsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }

func (f faultsOnly) WithAttrs([]slog.Attr) slog.Handler { return f }

func (f faultsOnly) Handle(_ context.Context, record slog.Record) error {
	record.Attrs(func(attr slog.Attr) bool {
		if text := attr.Value.String(); strings.Contains(text, "panic") {
			f.world.fail("%s: %s", record.Message, text)
		}
		return true
	})
	return nil
}
