//go:build mutants

// Package mutants shows that the simulator's checks can fail. It builds the product with one
// safeguard removed at a time, through the compiler's overlay, so the product needs no switches.
package mutants

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var mutants = []struct{ without, file, from, to string }{
	{"tombstones", "domain/participant/decision.go",
		"case r.State == \"\":\n", "case r.State == \"\" || r.State == Skipped && signal == saga.SignalDo:\n"},
	{"the duplicate guard", "domain/participant/decision.go",
		"case r.State == \"\":\n", "case r.State == \"\" || r.State == Done && signal == saga.SignalDo:\n"},
	{"commit before acknowledge", "engine/receive.go",
		"return e.submit(ctx, tasks)", "_ = e.submit(ctx, tasks)\n\treturn nil"},
	{"publish before delete", "engine/relay.go",
		"return fmt.Errorf(\"publishing: %w\", err)", "return nil"},
	{"stable idempotency keys", "engine/caller.go",
		"return c.provider.Call(ctx, job.request), trace",
		"request := job.request\n\trequest.Key += fmt.Sprint(job.lease.Until.Unix())\n\treturn c.provider.Call(ctx, request), trace"},
	{"unknown is not refused", "domain/participant/decision.go",
		"if outcome.Status == call.Unknown {\n\t\treturn", "if outcome.Status == call.Unknown {\n\t\toutcome.Status = call.Refused"},
	{"reverse order in orchestration", "domain/saga/saga.go", "slices.Backward(", "slices.All("},
	{"reverse order in choreography", "domain/saga/steps.go",
		"message.StockReserved:         SignalDo,\n\t\tmessage.CancellationRequested: SignalForbid,",
		"message.StockReserved: SignalDo,\n\t\tmessage.CancellationRequested: SignalUndo,"},
	{"an undo that waits for the call", "domain/participant/decision.go",
		"r.UndoWanted = true", "d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped})"},

	{"withdrawing a queued call", "engine/jobs.go", "j.caller.withdraw(j.ref(row))", ""},
	{"doubting a person's word", "domain/participant/correction.go", "if d.Unsent {", "if true {"},
	{"dropping an unsent call", "service/step/remote.go", "s.engine.NeverSent(&row.Schedule, row.Purchase),", "false,"},
	{"leaving downtime out of deadlines", "domain/order/uptime.go", "from.Before(now)", "from.IsZero()"},
	{"judging by the rule of the order's time", "domain/fraud/history.go", "!placedAt.Before(period.Since)", "true"},
	{"a lease counting as sent", "domain/call/schedule.go", "s.DueAt, s.Leased, s.Unsent = until, true, false", "s.DueAt, s.Leased = until, true"},
	{"a lease that runs out", "domain/call/schedule.go", "return !s.DueAt.IsZero() &&", "return !s.Leased && !s.DueAt.IsZero() &&"},
	{"a notice that outlasts a recheck in flight", "domain/cashier/calls.go", "Status != call.Pending && request.Prompt > op.Answered {\n\t\top.Answered = request.Prompt",
		"Status != call.Pending {\n\t\top.Answered = op.Prompts"},
	// This mutant raises request.Prompt too. Otherwise the rule for a frozen worker's answer would ask again after a refund's first call.
	{"a notice that outlasts the call in flight", "domain/cashier/calls.go", "request.Prompt > op.Answered {\n",
		"request.Prompt >= op.Answered && op.Prompts > op.Answered {\n\t\trequest.Prompt = op.Prompts\n"},
	{"a feed's position following the commit", "engine/inbox.go", "err := e.receive(ctx, records); err != nil", "err := e.receive(ctx, records); err != nil && false"},
	{"trimming behind the slowest reader", "engine/feed.go", "Store.Trim(ctx, slowest)", "Store.Trim(ctx, head)"},
	{"keeping a payment by transfer from the provider's refunds", "domain/cashier/undo.go", "if d.checkUnsent(); d.undoAnswered {", "if false {"},
	{"asking whether a customer has paid twice", "domain/cashier/notices.go", "captured > 0 && d.payments.paidOutsideProvider", "captured < 0 && d.payments.paidOutsideProvider"},
	{"a cancellation taking over the refunds that a provider cannot make", "domain/cashier/calls.go", ", OnlyInFull: outcome.Local", ""},
	{"the check of stock", "domain/inventory/reservation.go", "product.Available < line.Quantity", "product.Available < 1"},
	{"giving back a refused order's other lines", "domain/inventory/reservation.go", "s.putBack(lines[:i])", "_ = i"},
	{"a release ending the commitment", "domain/inventory/reservation.go", "p.Committed -= committed", ""},
	{"dispatching once", "domain/inventory/reservation.go", "r.Dispatch = Done", ""},
	{"storing sales before the next movement", "domain/inventory/movement.go", "s.storePending(p)\n\tbefore :=", "before :="},
	{"the fraud window", "domain/fraud/fraud.go", "later.AtMicros-earlier.AtMicros <= r.Window.Microseconds()", "true"},
	{"leaving a flagged order to a person", "domain/order/fraud.go", "if o.Facts.Has(message.FraudFlagged) {", "if false {"},
	{"flagging the whole burst", "domain/fraud/fraud.go", "range run {", "range run[1:] {"},
	{"the stocktake", "domain/books/stock.go", " || p.Available+held != p.Supplied", ""},
	{"the rule against shipping unpaid", "domain/books/check.go", "lacks(message.Payment)", "false"},

	{"the undo of a pending step", "domain/participant/decision.go", "case r.State == Done, r.Pending():", "case r.Pending():\n" +
		"d.enter(Skipped, message.Fact{Type: d.step.Undo.Skipped})\ncase r.State == Done:"},
	{"stopping the clock of a waiting order", "domain/order/deadline.go", " && !o.Waiting() }", " }"},
	{"an answer ending the step's timeout", "domain/order/deadline.go", `o.answerTo(step).Settled != ""`, "false"},
	{"one answer to a step", "domain/order/steps.go", `case earlier != "":`, `case earlier != "" && false:`},
	{"a step's name in its key", "domain/call/key.go", "{string(id.Step), id.Part}", "{id.Part}"},
	{"passing data on", "domain/order/steps.go", "command.EarlierData[earlier] = data", ""},

	{"sending one charge at a time", "domain/cashier/charges.go", "p.Ledger.For(op.Addition).NextCharge().Payment == op.Payment", "true"},
	{"the ceiling of a try", "domain/payment/charge.go", "op.Ceiling > 0 && l.For(", "false && l.For("},
	{"a doubted charge holding up later tries", "domain/payment/charge.go", "(op.State() == Open || op.InDoubt())", "op.State() == Open"},
	{"keeping a doubt through a refresh", "domain/cashier/charges.go", "op.Last().Status == payment.Doubted && ", ""},
	{"dropping a superfluous try after a restore", "domain/cashier/charges.go", ", d.sending.Opening(op.Payment) == nil && p.Ledger.Superfluous(op):", ":"},
	{"waiting for all of the total", "domain/cashier/checkout.go", "return minor >= bought.Total.Units", "return minor > 0"},
	{"shipping on a promise only with terms", "domain/cashier/checkout.go", "if bought.ShipsOnCredit() {", "if true {"},
	{"time for another try", "domain/cashier/checkout.go", `return bought.PayWithin != "" || (`, "return ("},
	{"giving back the payments of a failed checkout", "domain/cashier/undo.go", "(!p.undoing() && !failed)", "!p.undoing()"},
	{"waiting for a debit that is on its way", "domain/order/paying.go", "next != nil && next.OnItsWayUntil().After(deadline)", "false"},
	{"a key for each payment", "domain/cashier/calls.go", `id.Part += "p" + op.Payment`, ""},
	{"telling a provider only of its own method", "domain/cashier/calls.go", "ListedPayments()[number-1].Method", "ListedPayments()[min(number-1, 0)].Method"},

	{"the limit of a refund", "domain/aftersale/refund.go", "min(b.Worth+b.Unclaimed, free)", "max(b.Worth+b.Unclaimed, free)"},
	{"the limit of a return", "domain/aftersale/units.go", "return l.Shipped - l.Returned", "return l.Shipped"},
	{"shortages counting against what can ship", "domain/aftersale/units.go", "l.Ordered - l.Shipped - l.Short", "l.Ordered - l.Shipped"},
	{"one effect for a key", "domain/order/aftersale.go", "Key: aftersale.Part(key),", "Key: aftersale.Part(key + now.String()),"},
	{"no cancellation once units have moved", "domain/order/aftersale.go", " || s.Entry.Kind == aftersale.Return", ""},
	{"a refund's part in its key", "domain/call/key.go", "{string(id.Step), id.Part}", "{string(id.Step)}"},
	{"the limit of a refund for one part", "domain/aftersale/refund.go", "a.leftOf(target), ", ""},
	{"a line's refund lowering its returns", "domain/aftersale/account.go", "a.parts[index].credited += entry.Credited().Total()", "_ = index"},
	{"the tax of a return's fee", "domain/aftersale/credit.go", "entry.FeeTax = a.given(feeTax)", ""},
	{"a discount for shipping coming off shipping", "domain/purchase/discounts.go", "takeOff(off, shipping, byNet).cost",
		"takeOff(takeOff(off, lines, byNet), shipping, byNet).cost"},
	{"a return paying only what is owed", "domain/aftersale/credit.go", "AmountOf(credit.Split).Portion(owed)", "AmountOf(credit.Split)"},
	{"a refund paying off a debt first", "domain/aftersale/refund.go", "debt := min(minor, b.Unclaimed)", "debt := int64(0)"},
	{"a refund at the provider paying off a debt first", "domain/aftersale/movement.go",
		"a.balanceAfter(op).Shortfall()", "op.Size()"},
	{"a given-up refund raising the worth", "domain/order/moneytroubles.go",
		"append(messages, o.correct(op.Part, claim.Minor, now)...)", "messages"},

	{"a cancellation leaving a refused refund alone", "domain/payment/balance.go", "rank(claim.Operation) >= cancellationRank", "true"},
	{"a cancellation waiting for refunds in part", "domain/order/order.go", " || o.awaitsRefund()):", "):"},
	{"a refund waiting for the capture", "domain/cashier/calls.go",
		"return capture != nil && capture.State() == payment.Open", "return false && capture != nil"},
	{"capturing the total less shortages", "domain/order/capture.go",
		"aftersale.AmountOf(o.Account().Worth())", "aftersale.AmountOf(o.Purchase.Worth().Sum())"},
	{"capturing a hold before it expires", "domain/order/capture.go", "case !due.IsZero() && !due.After(now):", "case due.Year() < 0:"},
	{"releasing a hold that is worth nothing", "domain/order/capture.go", " && o.Ledger.Of(id).Balance(0).Hold == 0", ""},
	{"a new key for a retry", "domain/cashier/calls.go", "callOperations[op.Kind], op.Attempt)", "callOperations[op.Kind], 0)"},
	{"a retry being for what is still owed", "domain/order/operations.go", "op.Amount.Portion(claim.Minor)", "op.Amount"},
	{"one row for a movement at the provider", "domain/cashier/notices.go", "if ledger.Known(paymentID, operation, reference) == nil {", "if true {"},
	{"putting off a chargeback that overtakes its charge", "domain/cashier/notices.go",
		"notice.Captured != nil):\n\t\treturn ErrTooEarly", "notice.Captured != nil):\n\t\treturn nil"},
	{"a failed refund in the journal", "domain/cashier/calls.go",
		"d.payments.Ledger.Return(op), op.Reference()", "payment.Amount{}, op.Reference()"},
	{"the provider's word for an amount", "domain/cashier/calls.go", "minor = outcome.Amount.Decimal().Units", ""},
	{"flagging money that has come back", "domain/order/moneytroubles.go", "o.unclaimedDebt(); debt > 0", "o.unclaimedDebt(); debt < 0"},
	{"flagging a shortfall", "domain/order/moneytroubles.go", "return max(0, b.Shortfall()-b.Awaited-o.AcceptedShortfall)", "return 0"},
	{"asking whether two refunds are the same", "domain/payment/question.go", "return other.Origin == Reported &&", "return false &&"},
	{"asking about a refund that has failed", "domain/cashier/calls.go",
		"return refusal.Reference != \"\" || request.Intent == call.Void", "return false"},
	{"doubting a refund that a person has replaced", "domain/cashier/requests.go", "if mayHaveBeenSent {", "if mayHaveBeenSent && false {"},
	{"counting a reference once", "domain/cashier/requests.go", "reference != \"\" && vouched != nil", "false && vouched != nil"},
	{"no tax without money", "domain/payment/tax.go", "min(max(after.Tax, 0), max(after.Minor, 0)) - before.Tax", "after.Tax - before.Tax"},
	{"correcting the journal's tax", "domain/order/operations.go", "now); correction != nil {", "now); false {"},
	{"comparing amounts with the provider", "domain/books/provider.go", "if own.Amount != their.Amount {", "if false {"},

	{"no change during picking", "domain/aftersale/picking.go", "if !a.BeingPicked() {\n\t\treturn nil", "if true {\n\t\treturn nil"},
	{"cancelled units counting against what can ship", "domain/aftersale/units.go", " - l.Cancelled }", " }"},
	{"an announced return claiming its units", "domain/aftersale/units.go", " - l.Expected }", " }"},
	{"cancelling an order with nothing left", "domain/order/aftersale.go", "o.cancelIfEmpty()", ""},
	{"cancelling the parcel to the old address", "domain/order/address.go", "if !o.hasLeft(id) && ", "if false && "},
	{"booking units again whose parcel is gone", "domain/order/changes.go", "o.rebook(false, now), ", ""},
	{"an addition's parcel waiting for the new address", "domain/order/addition.go", "case o.pending(aftersale.AddressChange) != nil:", "case false:"},
	{"charging for an addition", "domain/order/addition.go", "case account.Unpaid().Minor > 0:", "case false:"},
	{"paying for an addition before it ships", "domain/order/addition.go",
		"o.Bookings.Making(sale.Part), o.Account()", "o.Bookings.Making(sale.Part), o.Account(); account.PaidElsewhere = true"},
	{"refunding a failed addition", "domain/order/addition.go", "free > 0 && !own.Any(asked)", "free < 0 && !own.Any(asked)"},
	{"putting a failed addition's units on sale again", "domain/inventory/addition.go", "p.commit(-line.Quantity)", ""},
	{"setting a pending addition's money aside", "domain/aftersale/addition.go", "addition, a.all.Without(addition)", "addition, a.all"},
	{"refunding the rest of an exchange", "domain/aftersale/exchange.go", "min(owed, unspent.Minor,", "min(owed, 0,"},
	{"cancelling a parcel that nothing needs", "domain/order/changes.go", " o.cancelUnneededBooking(now),", ""},
	{"cancelling every parcel of a cancelled order", "domain/carrier/carrier.go", "case len(live) > 0:", "case len(live) > 0 && live[0] == booking.Checkout:"},
	{"erasing the address of a booking", "domain/booking/booking.go", "if c.Parcel != nil {", "if false {"},

	{"blocking a refunded order", "domain/order/block.go", "blockIf(o.refundedInFull(),", "blockIf(o.refundedInFull() && false,"},
	{"blocking a disputed order", "domain/order/block.go", "sale.Entry.Kind == aftersale.Chargeback,", "false,"},
	{"keeping a refused parcel", "domain/order/aftersale.go", "kept := o.keepRefusedParcel(receipt, request, reason, now)", "kept := Effect{}"},
	{"a paid order outlasting its deadline", "domain/order/deadline.go", " || o.paid():", ":"},
	{"a key keeping its refusal", "service/orders/requests.go", "conflict && len(acted.Order.LostMovements) == 0", "conflict && false"},
	{"a cancellation waiting for a shortage", "domain/order/restored.go", "o.MovesStock(&s) && !s.Moved", "false"},
	{"following a hold that ends at the provider", "domain/cashier/notices.go", "if notice.Captured != nil {", "if false {"},
	{"blocking an order whose capture is refused", "domain/order/block.go", "blockIf(o.captureFailed(),", "blockIf(false,"},
	{"keys that outlast a restore", "domain/order/id.go", "mac.Write([]byte(key))", "mac.Write([]byte(key + placedAt.String()))"},
	{"a lost order getting its id back", "service/orders/place.go", "bought.StableKeys = true; lost != nil {", "bought.StableKeys = true; false {"},
	{"a lost refund calling nobody", "domain/order/lost.go", "op := &plan.Operations[i]", "op := new(plan.Operations[i])"},
	{"no new refund until a lost one is mended", "domain/order/aftersale.go", "paidAs, err := o.matchLostMovements(&plan, now)",
		"paidAs, _ := o.matchLostMovements(&plan, now)"},

	{"history taking no stock", "domain/inventory/reservation.go", "if bought.WasDispatched() {", "if false {"},
	{"history notifying nobody", "service/notification/notification.go", "n.Purchase.History != nil", "false"},
	{"history lowering the sales by its refund", "domain/order/operations.go", "case op.Part == payment.HistoryRefundPart:", "case false:"},
	{"logging a fact once", "service/audit/audit.go", "checkout != nil && !checkout.Times[milestone].IsZero():", "false:"},
	{"logging a change of stock once", "service/audit/log.go", "logged.Version < m.Seq", "logged.Version <= m.Seq"},

	{"one document for each change", "service/invoicing/invoicing.go", "own) != nil; issued {", "own) != nil; issued && false {"},
	{"storing the numbering with its document", "service/invoicing/invoicing.go", "numberings.Put(b.Rows, numbering)", ""},
	{"new series after a restore", "domain/invoice/numbering.go", "if !i.RestoredAt.IsZero() {", "if false {"},
	{"crediting a cancellation", "domain/invoice/file.go", "if len(f.Balance) > 0 {", "if false {"},
	{"crediting a line at its own rate", "domain/aftersale/credit.go", "return value{goods, tax.Sum(goods.At(a.Items[part-firstLinePart].TaxRate))}",
		"return value{goods, tax.Sum(goods.At(a.Items[0].TaxRate))}"},
	{"moving a refund out of a return's way", "domain/aftersale/credit.go", "entry.CreditedByRate().Toward(wanted.rates)", "entry.CreditedByRate().Toward(wanted.rates[:0])"},
	{"a discount keeping to its rate", "domain/purchase/discounts.go", "if off.rate == \"\" || off.rate == from.rate {", "if true {"},
	{"credit notes lowering the tax report", "domain/invoice/report.go", "range d.Signed().In(d.Total.Scale) {", "range d.Taxes {"},
	{"erasing the buyer of a document", "domain/invoice/document.go", "{ d.Buyer = nil }", "{}"},

	{"erasing a step's journal", "domain/participant/record.go", "r.Facts.Anonymous(erasedAt)", "r.Facts"},
	{"refusing to erase an open order", "domain/order/erasure.go", "case !o.Status.Final():", "case false:"},
	{"making late messages anonymous", "engine/erasure.go", "m.Anonymous(erasure.ErasedAt)", "m"},
	{"acknowledging an erasure last", "engine/erasure.go", "e.report(ctx, \"erasing\", err)\n\treturn err", "_ = err\n\treturn nil"},
}

var brokenPromise = regexp.MustCompile(`seed (\d+) broke a promise: .*`)

func TestTheSimulatorCatchesEachMissingSafeguard(t *testing.T) {
	for _, mutant := range mutants {
		original, err := filepath.Abs("../../internal/" + mutant.file)
		if err != nil {
			t.Fatal(err)
		}
		// This holds for every mutant, also where only some are run.
		source, err := os.ReadFile(original)
		if err != nil || strings.Count(string(source), mutant.from) != 1 {
			t.Errorf("%s must hold %q exactly once (%v)", mutant.file, mutant.from, err)
			continue
		}
		t.Run(mutant.without, func(t *testing.T) {
			t.Parallel()
			changed := write(t, "changed.go", []byte(strings.Replace(string(source), mutant.from, mutant.to, 1)))
			overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {original: changed}})

			output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-overlay", write(t, "overlay.json", overlay),
				"../sim", "-run", "TestThePromisesHold", "-timeout", "0", "-seeds", "5000").CombinedOutput()
			caught := brokenPromise.FindSubmatch(output)
			if caught == nil {
				t.Fatalf("no seed noticed:\n%s", output)
			}
			sound := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "../sim", "-run", "TestThePromisesHold",
				"-seed", string(caught[1]), "-seeds", "1")
			if err := sound.Run(); err != nil {
				t.Fatalf("the product breaks that seed too, so it shows nothing: %s", caught[0])
			}
			t.Logf("%s", caught[0])
		})
	}
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
