package sim

import (
	"slices"
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/store"
)

// This file has the faults that take more than a moment: outages, restores and changes of settings.

// passDeadline lets a whole timeout go by with the order service at work.
func (w *world) passDeadline() {
	for range orderTimeout/(2*sweepEvery) + 1 {
		w.instance("orders").sweep()
		w.now = w.now.Add(2 * sweepEvery)
		w.revive()
	}
	w.instance("orders").sweep()
}

// stayDown stops everything for far longer than an order may take.
func (w *world) stayDown() {
	for _, h := range w.hosts {
		h.crash()
	}
	const downtime = 3 * orderTimeout
	w.now = w.now.Add(downtime)
	w.downtime += downtime - 2*sweepEvery // So much may pass for the pause between two sweeps.
	w.revive()
	w.instance("orders").sweep()
}

// fraudPeriod is a rule, and when the operator put it in force.
type fraudPeriod struct {
	fraud.Rule
	since time.Time
}

var fraudRules = []fraud.Rule{
	{MaxOrders: 3, Window: 2 * time.Second}, {MaxOrders: 2, Window: 2 * time.Second}, {MaxOrders: 3, Window: time.Hour}, {},
}

// changeFraudRule restarts the fraud service with other flags.
func (w *world) changeFraudRule() {
	rule := pick(w, fraudRules)
	if rule != w.fraudRule() {
		w.fraudPeriods = append(w.fraudPeriods, fraudPeriod{rule, w.tick()})
	}
	w.log("the fraud rule is now %+v", rule)
	for _, p := range w.processes {
		if p.db.schema.Service == "fraud" {
			p.crash()
		}
	}
}

func (w *world) flagsFraud() bool { return w.flagging > 0 && w.chance(w.flagging) }

func (w *world) fraudRule() fraud.Rule { return w.fraudPeriods[len(w.fraudPeriods)-1].Rule }

// restore takes a copy of the databases, lets the calls that were waiting go on, and much later puts
// the copy back. Between those two moments money may move at the provider, but no customer or operator acts:
// the copy could not know of that.
func (w *world) restore() {
	defer w.pauseFaults()()
	w.endOutages()
	w.revive()
	for len(w.thaw) > 0 {
		w.wake()
	}
	for _, r := range w.shop.accepted() {
		if w.shop.read(r.id).Status == order.Fulfilled && w.chance(0.3) {
			w.shop.apply("cancels", cancellation, r.id) // So that the copy has refunds to come.
		}
	}
	w.workOff(func(p *process) []bool { return []bool{p.record(), p.relay(), p.consume(true)} })
	if w.broker != nil && w.broker.wiped || w.shop.awaitsStock() || w.abandonsACall() {
		return // Lost messages, the last units or a cancellation that races a call could send an order another way the second time.
	}
	if slices.ContainsFunc(w.shop.accepted(), w.mayCancelWithoutACall) {
		return // The copy would never ask about the refund that the original made. That is left to a person.
	}
	w.seen["restore from a copy"]++
	copies := w.copyDatabases()
	w.overtakeRefunds()
	w.outside.forgetting = true
	for range w.rng.IntN(pick(w, []int{200, 1000})) {
		pick(w, w.processes).work()
	}
	w.outside.forgetting = false
	w.putBack(copies)
	// Until the orders have caught up with the ledger, only what is asked of the provider can be judged.
	w.catchingUp = true
	w.stayDown()
	w.finishCalls()
	w.catchingUp = false
}

func (w *world) copyDatabases() []database {
	copies := make([]database, len(w.databases))
	for i, db := range w.databases {
		copies[i] = db.copy(w.ctx)
	}
	w.log("a copy is taken")
	return copies
}

func (w *world) putBack(copies []database) {
	w.log("the copy is put back")
	for i, db := range w.databases {
		*db = copies[i]
	}
	if w.broker != nil {
		w.broker = newBroker(w)
	}
}

// overtake lets all other messages go as far as they can while one topic lags, so that a cancellation passes an earlier request.
func (w *world) overtake(lagging message.Topic) {
	defer w.pauseFaults()()
	w.revive()
	w.seen["lagging topic"]++
	w.log("the topic %s lags", lagging)
	w.broker.lagging = lagging
	w.workOff(func(p *process) []bool { return []bool{p.consume(true), p.claim(), p.call(), p.record(), p.relay()} })
	w.broker.lagging = ""
}

// overtakeRefunds has money go back at the provider just before a cancellation's refund, which changes the amount of that.
// The webhooks come at once, and again after the restore.
func (w *world) overtakeRefunds() {
	for _, r := range w.shop.accepted() {
		if w.shop.read(r.id).Status == order.Cancelling && w.chance(0.7) {
			w.outside.happenByChance(r.id)
		}
	}
	for _, deliver := range slices.Clone(w.thaw) {
		deliver()
	}
}

// mayCancelWithoutACall reports a cancellation that races refunds in part which would leave nothing for it.
func (w *world) mayCancelWithoutACall(r *request) bool {
	o := w.shop.read(r.id)
	return o.Status == order.Cancelling && w.outside.account(r.id).owedInParts() > 0 && o.Account().Left().Total() == 0
}

func (w *world) abandonsACall() bool {
	for _, db := range w.databases {
		table := stepTables[db.schema.Service]
		for id := range db.rows[table] {
			if wantOf(func(column string) store.Value { return db.cell(table, id, column) }) == abandonedAction {
				return true
			}
		}
	}
	return false
}

func (w *world) endOutages() {
	w.outside.outage = ""
	for _, db := range w.databases {
		db.locked = false
	}
}
