package sim_test

import (
	"context"
	"flag"
	"iter"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"ordersaga/test/sim"
)

var (
	seeds = flag.Uint64("seeds", 200, "how many seeds to run")
	first = flag.Uint64("seed", 1, "the first seed; with -seeds 1 its trace is printed")

	mostBroken = flag.Int("broken", 1, "stop after so many seeds have broken a promise")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // A seed keeps little alive, so the collector would otherwise run all the time.
	m.Run()
}

// reached is what 800 seeds or more must run into, or they would prove less than they seem to.
var reached = []string{
	"operator clears", "operator cancels the suspect", "operator notes",
	"crash", "crash between effects", "failed commit", "commit that reports failure", "conflict", "half a publish",
	"frozen relay", "frozen consumer", "frozen worker", "rewind", "wipe", "deadline",
	"lost request", "lost reply", "request that lands late", "refund that failed later", "refund that fails at once",
	"refund that is announced at once", "refund that fails during a recheck",
	"local bus", "lagging topic", "locked listener", "provider outage", "too many requests", "open circuit breaker",
	"long downtime", "restore from a copy", "another fraud rule",
	"refund refused", "cancel refused", "recheck refund refused", "abandon charge abandoned", "abandon charge done",
	"void charge abandoned", "void charge done", "void charge unsupported", "void book abandoned", "void refund done",
	"operator retries", "operator resolves a stall of", "operator is wrong about", "operator answers a doubt about",
	"operator releases by hand the hold of", "operator squares the refunds of",
	"plan of 1 steps", "plan of 6 steps", "do pending", "do refused", "undo done", "undo refused", "abandon do pending",
	"callback done", "callback refused", "callback that came too late", "pending step left to a poll", "step timeout",
	"operator undoes by hand a step of", "orchestration CANCELLED STEP_REFUSED",
	"shipment admitted", "shortage admitted", "return admitted", "refund admitted", "chargeback admitted",
	"shipment that does not fit", "return that does not fit", "refund that does not fit", "refund in part",
	"authorize done", "capture done", "capture refused", "release done", "hold about to expire",
	"refund at the provider", "chargeback at the provider", "chargeback-reversed at the provider", "failed refund made at the provider",
	"operator transfers a refund of", "operator gives up a refund of", "operator acknowledges a dispute or a loss of",
	"operator finds a refund at the provider for", "operator vouches for a refund at the provider of", "operator captures by hand the hold of",
	"operator says that it is the same refund of", "operator says that it is a separate refund of", "another amount than was asked",
	"operator receives a transfer for the hold of", "request for several lines", "refund in part that the provider cannot make",
	"operator says that it is a separate payment of", "refusal that a restore has lost", "refund of what a lost day left owed",
	"order that went another way after a restore", "restore from a backup",
	"order erased", "erasure refused",
	"operator blocks", "operator unblocks", "operator confirms a refused parcel of", "operator stops a refused parcel of", "deadline of a paid order",
	"hold captured at the provider", "hold cancelled at the provider",
	"lost day, with a statement: true", "lost day, with a statement: false", "lost refund entered under a new key", "refund refused after a restore",
	"paying: charge pending", "paying: authorize pending", "paying: abandon charge abandoned", "paying: abandon charge done",
	"paying: abandon charge pending", "paying: void charge unsupported", "paying: capture refused", "paying: release done", "paying: refund refused",
	"paying: payment admitted", "paying: money-received admitted", "paying: debit on its way", "paying: FULFILLED ", "paying: CANCELLED TIMEOUT",
	"paying: CANCELLED PAYMENT_DECLINED", "operator transfers a refund of one of the payments of", "operator resolves as charged one of the payments of",
	"changing: addition DONE ", "changing: addition FAILED OUT_OF_STOCK", "changing: addition FAILED PAYMENT_DECLINED", "changing: exchange",
	"changing: addition FAILED SHIPPING_REFUSED", "changing: addition FAILED TIMEOUT", "changing: addition FAILED REQUESTED",
	"changing: address-change DONE ", "changing: address-change FAILED SHIPPING_REFUSED", "changing: abandon book done",
	"invoice for order", "invoice for addition", "invoice for correction", "credit-note for cancellation", "credit-note for return",
	"credit-note for shortage", "credit-note for refund", "credit-note for provider-refund", "credit-note for exchange",
	"credit-note for line-cancellation",
	"history: return admitted", "history: shipment admitted",
	"changing: line-cancellation admitted", "changing: picking admitted", "changing: picking-stopped admitted",
	"changing: return-receipt admitted", "changing: tracking admitted", "operator resolves as not-booked a further parcel of",
	"operator resolves as shipment-cancelled a further parcel of",
}

// play runs the seeds on every core, a chunk at a time, and yields their outcomes in order.
func play(ctx context.Context) iter.Seq2[uint64, sim.Outcome] {
	const chunk = 32
	return func(yield func(uint64, sim.Outcome) bool) {
		for from, end := *first, *first+*seeds; from < end; from += chunk {
			outcomes := make([]sim.Outcome, min(chunk, end-from))
			var runs sync.WaitGroup
			for i := range outcomes {
				runs.Go(func() { outcomes[i] = sim.Run(ctx, from+uint64(i), *seeds == 1) })
			}
			runs.Wait()
			for i, outcome := range outcomes {
				if !yield(from+uint64(i), outcome) {
					return
				}
			}
		}
	}
}

func TestThePromisesHoldUnderEverySchedule(t *testing.T) {
	seen, broken := map[string]int{}, 0
	for seed, outcome := range play(t.Context()) {
		if outcome.Broken != nil {
			t.Errorf("%s\nseed %d broke a promise: %v\nrun it again: make simulate SEED=%d SEEDS=1", outcome.Trace, seed, outcome.Broken, seed)
			if broken++; broken == *mostBroken {
				return
			}
		}
		if *seeds == 1 {
			if !t.Failed() {
				t.Log("\n" + outcome.Trace)
			}
			return
		}
		for what, count := range outcome.Seen {
			seen[what] += count
		}
	}
	wanted := slices.Clone(reached)
	for _, flow := range []string{"choreography", "orchestration"} {
		for _, ending := range []string{"FULFILLED ", "CANCELLED OUT_OF_STOCK", "CANCELLED PAYMENT_DECLINED", "CANCELLED SHIPPING_REFUSED",
			"CANCELLED FRAUD", "CANCELLED REQUESTED", "CANCELLED TIMEOUT", "FULFILLED REQUESTED"} {
			wanted = append(wanted, flow+" "+ending)
		}
	}
	for _, what := range wanted {
		if seen[what] == 0 && *seeds >= 800 {
			t.Errorf("no seed reached %q", what)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%9d  %s", seen[what], what)
	}
}

func TestASeedGivesTheSameTraceEveryTime(t *testing.T) {
	for seed := range uint64(8) {
		one, again, other := sim.Run(t.Context(), seed, true), sim.Run(t.Context(), seed, true), sim.Run(t.Context(), seed+100, true)
		if one.Trace != again.Trace {
			t.Fatalf("seed %d gave two traces:\n%s\nand\n%s", seed, one.Trace, again.Trace)
		}
		if one.Trace == other.Trace {
			t.Fatalf("seeds %d and %d gave the same trace", seed, seed+100)
		}
	}
}
