package sim

import (
	"time"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/message"
)

// This file has the faults that take more than a moment: outages and changes of settings.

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

func (w *world) endOutages() {
	w.outside.outage = ""
	for _, db := range w.databases {
		db.locked = false
	}
}
