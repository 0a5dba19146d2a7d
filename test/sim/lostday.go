package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/ops/reconcile"
)

// This file has the recovery drill: a backup, a day of trade, the loss of the databases, and the same day once more.

// drill is one such recovery.
type drill struct {
	*shop
	// hasStatement says that the provider's records can be read.
	hasStatement bool
	// day has, for each thing that happened after the backup, what the shop does to repeat it.
	day []func()
	// onceMended has the requests that the shop sends once more at the day's end, because their order was not mended yet.
	onceMended []func()
	// cancelled has the orders that the day has ended.
	cancelled []*request
	// refused has, for each order, the sum of the refunds that the provider has refused on the day.
	refused map[*request]int64
	// mended has the orders whose movements an operator has had recorded, because their requests could not be sent again.
	mended map[*request]bool
	// atBackup has the checker's account of each order as the backup knew it, or as the day placed it.
	atBackup map[*request]reckoning
	// worthOfTheDay has what each retraced order was worth at the end of the lost day.
	worthOfTheDay map[*request]int64
}

// loseADay runs the drill on a shop that is at rest. The promises that the world checks at its end then hold for both days.
func (w *world) loseADay() {
	d := &drill{
		shop: w.shop, hasStatement: w.chance(0.6), refused: map[*request]int64{}, mended: map[*request]bool{},
		atBackup: map[*request]reckoning{}, worthOfTheDay: map[*request]int64{},
	}
	w.flags = &w.latestFlags
	w.stayDown()
	w.finishCalls()
	copies, backupAt := w.copyDatabases(), w.tick()
	sentBefore := map[*request]int{}
	for _, r := range d.requests {
		sentBefore[r], d.atBackup[r] = len(w.outside.account(r.id).keys), r.clone()
	}
	w.outside.forgetting = true
	for range 3 + w.rng.IntN(25) {
		d.trade()
		w.finishCalls()
	}
	before := w.outside.effects()
	w.outside.forgetting = false
	for _, r := range d.requests {
		d.noteRefusals(r, w.outside.account(r.id).keys[sentBefore[r]:])
	}

	w.seen[fmt.Sprint("lost day, with a statement: ", d.hasStatement)]++
	w.putBack(copies)
	w.catchingUp, w.replaying, w.backupAt, w.restoredAt = true, true, backupAt, w.tick()
	w.stayDown()
	w.readProvidersRecords(d.hasStatement)
	if d.hasStatement {
		d.makeMistakes()
	}
	for _, repeat := range d.day {
		repeat()
		d.workUnderFaults()
	}
	d.checkNothingIsRepeated(before)
	for _, repeat := range d.onceMended {
		repeat()
	}
	w.finishCalls()
	w.catchingUp, w.replaying = false, false
	w.followOrders()
	d.refundWhatIsStillOwed()
	w.calm()
}

// noteRefusals adds up the refunds that the provider has refused an order on the lost day. They have left no trace in its statement, so
// the shop may have to repeat that order's day in other words. The checker then retraces the order from the backup on.
func (d *drill) noteRefusals(r *request, keysOfTheDay []string) {
	a := d.world.outside.account(r.id)
	for _, key := range keysOfTheDay {
		if strings.Contains(key, "_refund") && a.moved(key) == 0 {
			d.refused[r] += a.amounts[key]
		}
	}
	if d.refused[r] > 0 && d.hasStatement {
		d.world.seen["refusal that a restore has lost"]++
		d.worthOfTheDay[r], r.reckoning, r.retraced = r.worth.minor, d.atBackup[r], true
		if emptied := turningBack(d.read(r.id)) && !slices.Contains(d.cancelled, r); emptied {
			// A shortage of its last units has cancelled the order. Entering that shortage again without a refund does not cancel it, so the
			// manual tells the operator to cancel the order.
			d.cancelled, d.onceMended = append(d.cancelled, r), append(d.onceMended, func() {
				if d.mended[r] {
					d.cancelAgain(r)
				}
			})
		}
	}
}

// refundWhatIsStillOwed is the manual's last step for a retraced order. It brings the order to the worth that it had before the loss.
func (d *drill) refundWhatIsStillOwed() {
	for _, r := range d.requests {
		o := d.read(r.id)
		if !r.retraced || o.Status != order.Fulfilled || slices.Contains(d.cancelled, r) {
			continue
		}
		owed := r.worth.minor - d.worthOfTheDay[r]
		if owed < 0 {
			d.world.fail("%s was worth %d before the loss, and is worth %d after it", r.id, d.worthOfTheDay[r], r.worth.minor)
		} else if owed > 0 {
			d.world.seen["refund of what a lost day left owed"]++
			d.admit(r, aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(r.bought.Decimal(owed))})
		}
	}
}

// askAgain repeats a request of the lost day. The checker has entered it already, unless it retraces the order.
func (d *drill) askAgain(r *request, key string, asked aftersale.Request) (refusal error) {
	if !r.retraced {
		_, refusal = d.ask(r, key, asked)
		return refusal
	}
	d.world.followOrders()
	before := d.read(r.id)
	if _, refusal = d.ask(r, key, asked); refusal == nil {
		d.enter(r, key, asked, before)
	}
	return refusal
}

// mendByHand follows the manual for a request that is refused because the order lacks a refund which the provider had refused.
// The operator has the provider's movements recorded, and from then on enters only the units of the day's requests.
func (d *drill) mendByHand(r *request) {
	d.mended[r] = true
	if o := d.read(r.id); slices.Contains(o.Resolutions(), order.Recorded) {
		d.decide("has the lost movements recorded of", o, choicesOf(o, order.Recorded)[0], "")
		d.world.finishCalls()
	}
}

func (d *drill) enterUnits(r *request, key string, asked aftersale.Request) {
	if asked.KeepMoney, asked.Fee = true, ""; asked.Kind == aftersale.Refund {
		return
	}
	if _, err := d.ask(r, key+" without money", asked); err != nil {
		d.world.fail("the units of %+v cannot be entered again for %s: %w", asked, r.id, err)
	}
}

// inDrill reports that the drill has begun. On its day the provider moves just the amounts that it is asked to.
func (w *world) inDrill() bool { return w.flags != nil }

func (d *drill) trade() {
	w := d.world
	open := slices.DeleteFunc(d.accepted(), func(r *request) bool {
		return slices.Contains(d.cancelled, r) || d.read(r.id).Status != order.Fulfilled
	})
	if len(open) == 0 || w.chance(0.25) {
		d.place()
		return
	}
	switch r, roll := pick(w, open), w.rng.IntN(10); {
	case roll < 2:
		previewed := d.read(r.id).CancellationRefund()
		if d.cancelled = append(d.cancelled, r); d.try("cancels", cancellation, r.id) == nil {
			d.day = append(d.day, func() { d.cancelAgain(r) })
		}
		w.finishCalls()
		a := w.outside.account(r.id)
		if asked := a.amounts[keyOf(r.id, call.Refund)]; asked != previewed && turningBack(d.read(r.id)) && (a.received == 0 || asked > 0) {
			w.fail("the cancellation of %s asks for %d, and its preview showed %d", r.id, asked, previewed)
		}
	case roll < 3 && d.hasStatement:
		if _, moved := w.outside.happenByChance(r.id); moved {
			known := slices.Clone(w.outside.account(r.id).unasked)
			d.day = append(d.day, func() {
				w.outside.notify(func() call.Notice { return call.Notice{OrderID: r.id, Reference: chargeOf(r.id), Movements: known} })
			})
		}
	default:
		asked, before := d.inventRequest(r), r.worth.minor
		if key, admitted := d.admit(r, asked); admitted {
			credit := before - r.worth.minor
			d.day = append(d.day, func() { d.enterAgainWithCredit(r, key, asked, credit) })
		} else if asked.Kind == aftersale.Shipment {
			d.apply("stops a refused parcel of", resolve(order.NotShipped, ""), r.id)
		}
	}
}

// place has a new customer buy, since the drill's orders come closer together than a day's would.
func (d *drill) place() {
	w, r := d.world, d.invent()
	r.bought.CustomerID = "(the customer of " + r.key + ")"
	d.requests, d.atBackup[r] = append(d.requests, r), r.clone()
	d.send(r)
	d.day = append(d.day, func() {
		first := r.id
		r.id = ""
		d.send(r)
		if inStatement := d.hasStatement && len(w.outside.account(first).movements) > 0; inStatement && r.id != first {
			w.fail("the key %s placed %s before the restore, and %s after it", r.key, first, r.id)
		}
	})
}

// cancelAgain repeats a cancellation. An order whose lost refund was not all of its money cannot tell that the refund was a cancellation's.
// It asks to have its movements recorded first.
func (d *drill) cancelAgain(r *request) {
	if d.try("cancels again", cancellation, r.id) != nil && slices.Contains(d.read(r.id).Resolutions(), order.Recorded) {
		d.mendByHand(r)
		d.apply("cancels again", cancellation, r.id)
	}
	if !d.mended[r] {
		return
	}
	// The order keeps its units until the money that it still owes is paid, and the day's later orders may need those units.
	d.world.finishCalls()
	if o := d.read(r.id); o.Status == order.Cancelling && d.world.outside.account(r.id).standing[keyOf(r.id, call.Refund)] > 0 {
		for _, choice := range choicesOf(o, order.Refunded) {
			d.vouch("transfers a refund of", d.read(r.id), choice, "")
		}
	}
}

// enterAgainWithCredit is enterAgain for a request that lowered its order's worth by credit on the lost day. A refund without an amount is
// for all that can be refunded when it arrives. That is more the second time if a refused refund no longer keeps some of the money.
func (d *drill) enterAgainWithCredit(r *request, key string, asked aftersale.Request, credit int64) {
	before := r.worth.minor
	if d.enterAgain(r, key, asked); r.retraced && asked.Kind == aftersale.Refund && asked.Amount == "" {
		d.worthOfTheDay[r] -= max(0, before-r.worth.minor-credit)
	}
}

// enterAgain repeats a request. Where the provider's records can be read, a person may do that, under a new key.
func (d *drill) enterAgain(r *request, key string, asked aftersale.Request) {
	w := d.world
	if d.mended[r] && asked.Kind != aftersale.Shipment {
		d.enterUnits(r, key, asked)
		return
	}
	paid := w.outside.account(r.id).paidCall(aftersale.Part(key)) != ""
	if paid && d.hasStatement && w.chance(0.5) {
		key += " again"
		w.seen["lost refund entered under a new key"]++
	}
	err := d.askAgain(r, key, asked)
	if err != nil && asked.Kind == aftersale.Shipment {
		err = d.try("confirms a refused parcel of", resolve(order.Shipped, ""), r.id)
	}
	switch {
	case err == nil:
	case r.retraced && asked.Kind != aftersale.Shipment:
		d.mendByHand(r)
		d.enterUnits(r, key, asked)
	case !paid && slices.Contains(d.read(r.id).Resolutions(), order.Recorded):
		// The provider never paid this one, so it would be a new refund, and a flagged order must not take that.
		d.onceMended = append(d.onceMended, func() {
			err := d.askAgain(r, key, asked)
			nothingIsLeft := errors.Is(err, aftersale.ErrExceeds) || (asked.Kind == aftersale.Refund && d.read(r.id).Status == order.Cancelled)
			if err != nil && !nothingIsLeft {
				w.fail("%+v of %s is still refused after the whole day has been sent again: %w", asked, r.id, err)
			}
		})
	default:
		w.fail("%+v of %s was accepted before the restore, and is refused after it: %w", asked, r.id, err)
	}
}

// makeMistakes has people who know nothing of the lost day work on the orders that it refunded.
func (d *drill) makeMistakes() {
	w := d.world
	for _, r := range d.accepted() {
		a := w.outside.account(r.id)
		lost := slices.DeleteFunc(slices.Clone(a.movements), func(m call.Movement) bool {
			return m.Kind != call.MovementRefund || m.Time.Before(w.backupAt)
		})
		if len(lost) == 0 || w.database("orders").rows["orders"][r.id] == nil {
			continue
		}
		if o := d.read(r.id); o.Attention == "" || (o.Dispatch() != aftersale.Blocked && o.HasUnitsToDispatch()) {
			w.fail("%s was refunded after the backup, but is %s with attention %q", r.id, o.Dispatch(), o.Attention)
		}
		cent := r.bought.Decimal(1)
		paysOut := !a.captured && r.accepted == 0 // A refund would first come off a shortfall.
		if paysOut && !slices.ContainsFunc(lost, func(m call.Movement) bool { return m.Amount.Decimal() == cent }) {
			if _, err := d.ask(r, "a mistake", aftersale.Request{Kind: aftersale.Refund, Amount: money.Given(cent)}); err == nil {
				w.fail("%s took a new refund before its lost refund was mended", r.id)
			}
			w.seen["refund refused after a restore"]++
		}
	}
}

// readProvidersRecords does what the first start after a restore does.
func (w *world) readProvidersRecords(hasStatement bool) {
	provider := reconcile.Provider{Payments: w.instance("payment").set.Payment, Now: w.tick}
	recovery := reconcile.Recovery{Provider: provider, Orders: w.instance("orders").set.Orders}
	if hasStatement {
		recovery.Statements = w.outside.statements()
	}
	if err := recovery.Run(w.ctx); err != nil {
		w.fail("the comparison after the restore failed: %w", err)
	}
	w.finishCalls()
}

// workUnderFaults lets the services take up a repeated request, through crashes and lost replies.
func (d *drill) workUnderFaults() {
	w := d.world
	w.faultRate = 0.04
	for range w.rng.IntN(60) {
		pick(w, w.processes).work()
		w.revive()
	}
	w.faultRate = 0
	w.finishCalls()
}

// effects is what the providers have done for one order.
type effects struct {
	charges, bookings, cancellations, movements int
	net                                         int64
	// holdEnds says that the order has a hold which is captured when its time runs out.
	holdEnds bool
}

func (o *outside) effects() (byRequest []effects) {
	for _, r := range o.world.shop.requests {
		a := o.account(r.id)
		byRequest = append(byRequest, effects{a.charges, a.bookings, a.cancellations, len(a.movements), a.net(), a.onHold && !a.expiresAt.IsZero()})
	}
	return byRequest
}

// checkNothingIsRepeated holds the providers' ledgers against those at the end of the lost day.
func (d *drill) checkNothingIsRepeated(before []effects) {
	for i, after := range d.world.outside.effects() {
		if before[i].holdEnds && after.charges == before[i].charges { // The hold's time has run out meanwhile, so it is rightly captured.
			after.movements, after.net, after.holdEnds = before[i].movements, before[i].net, true
		}
		if paidNow := before[i].net - after.net; paidNow > 0 && paidNow <= d.refused[d.requests[i]] { // The shop has owed that since the lost day.
			after.movements, after.net = before[i].movements, before[i].net
		}
		if after != before[i] {
			d.world.fail("sending the day again changed the ledgers of %s from %+v to %+v", d.requests[i].id, before[i], after)
		}
	}
}
