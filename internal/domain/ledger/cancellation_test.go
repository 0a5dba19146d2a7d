package ledger_test

import (
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
)

// cancel begins the cancellation's refund, and returns its request.
func cancel(p ledger.Payment) call.Request {
	p.State = participant.Undoing
	p.FixCancellation()
	return p.Call(p.Request(saga.Payment))
}

// answer ends the cancellation's refund, and returns the fact that says so.
func answer(p ledger.Payment, status call.Status, amount money.Optional) message.Fact {
	decision := participant.Begin(saga.Payment, p.Record, now)
	decision.Report(p.Request(saga.Payment), call.Outcome{Status: status, Amount: amount})
	p.FixCancellation()
	p.Stamp(p.Journal[decision.FirstNew():])
	return p.Journal.Last()
}

// follow tells the payment of a refund of 30 in some state, and returns the state that this leaves it in.
func follow(p ledger.Payment, state participant.State) participant.State {
	return followPart(p, "r", 30, state)
}

func followPart(p ledger.Payment, part string, minor int64, state participant.State) participant.State {
	refund := &participant.Record{Subject: saga.Subject{OrderID: "o", Part: part, Purchase: p.Purchase}}
	refund.State, refund.Journal = state, message.Journal{{Type: message.StepWaiting}}
	p.Follow(ledger.FollowUp{Record: refund, Decision: participant.Begin(saga.Refund, refund, now), Amount: ledger.Amount{Minor: minor}})
	return refund.State
}

func TestACancellationsRefundHasTheAmountThatWasPaidAndItsTax(t *testing.T) {
	for stated, want := range map[money.Optional]string{"": "30/5", "18": "18/3", "90": "90/15", "120": "/"} {
		p := paid()
		p.RecordAtProvider(account.Chargeback, "c", ledger.Amount{Minor: 90}, now)
		cancel(p)
		if fact := answer(p, call.Done, stated); string(fact.RefundAmount+"/"+fact.RefundTax) != want {
			t.Errorf("30 were asked for and %q paid, and the fact is %+v", stated, fact)
		}
	}
}

func TestAFailedRefundIsCoveredOnlyIfTheCancellationHasPaidIt(t *testing.T) {
	for _, c := range []struct {
		failedFirst bool
		paid        money.Optional
		want        participant.State
	}{
		{true, "", participant.Skipped}, {true, "90", participant.UndoRefused},
		{false, "", participant.UndoRefused}, {false, "120", participant.Skipped},
		{true, "119", participant.UndoRefused}, {false, "119", participant.UndoRefused},
	} {
		p := paid()
		if follow(p, participant.Undoing); c.failedFirst {
			follow(p, participant.UndoRefused)
		}
		cancel(p)
		answer(p, call.Done, c.paid)
		if got := follow(p, participant.UndoRefused); got != c.want {
			t.Errorf("%+v: the refund is %s", c, got)
		}
	}
}

func TestAFailedRefundStaysOwedUntilRefundsAtTheProviderLeaveNothing(t *testing.T) {
	for minor, want := range map[int64]participant.State{1: participant.UndoRefused, 39: participant.UndoRefused, 40: participant.Skipped} {
		p := paid()
		follow(p, participant.Undoing)
		cancel(p)
		answer(p, call.Done, "80")
		p.RecordAtProvider(account.ProviderRefund, "p", ledger.Amount{Minor: minor}, now)
		if got := follow(p, participant.UndoRefused); got != want {
			t.Errorf("after %d of the last 40 went back, the refund is %s", minor, got)
		}
	}
}

func TestAFailedRefundIsRetriedOnlyIfEnoughIsLeft(t *testing.T) {
	for _, c := range []struct {
		paid        money.Optional
		chargedBack int64
		want        participant.State
	}{
		{"", 0, participant.Undoing}, {"91", 0, participant.UndoRefused}, {"", 1, participant.UndoRefused},
		{"80", 10, participant.Undoing}, {"80", 39, participant.UndoRefused},
	} {
		p := paid()
		follow(p, participant.Undoing)
		cancel(p)
		answer(p, call.Done, c.paid)
		p.RecordAtProvider(account.Chargeback, "c", ledger.Amount{Minor: c.chargedBack}, now)
		follow(p, participant.UndoRefused)
		if got := follow(p, participant.Undoing); got != c.want {
			t.Errorf("%+v: the refund is %s", c, got)
		}
	}
}

func TestACancellationPaidByHandInPiecesLeavesAFailedRefundItsMoney(t *testing.T) {
	p := paid()
	follow(p, participant.Undoing)
	cancel(p)
	follow(p, participant.UndoRefused)
	p.State = participant.Undone
	p.Journal = append(p.Journal, message.Fact{Type: message.PaymentRefunded, Settled: message.Undone, RefundAmount: "90"})
	p.RecordAtProvider(account.ProviderRefund, "one", ledger.Amount{Minor: 45}, now)
	p.RecordAtProvider(account.ProviderRefund, "two", ledger.Amount{Minor: 45}, now)
	if got := follow(p, participant.Undoing); got != participant.Undoing {
		t.Errorf("the refund is %s", got)
	}
}

func TestOfTwoFailedRefundsTheOneThatFitsWhatIsLeftIsPaid(t *testing.T) {
	p := paid()
	cancel(p)
	answer(p, call.Done, "90")
	followPart(p, "larger", 50, participant.UndoRefused)
	follow(p, participant.UndoRefused)
	got := []participant.State{
		followPart(p, "larger", 50, participant.Undoing), follow(p, participant.UndoRefused), follow(p, participant.Undoing),
		followPart(p, "larger", 50, participant.UndoRefused),
	}
	want := []participant.State{participant.UndoRefused, participant.UndoRefused, participant.Undoing, participant.Skipped}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACancellationThatIsRetriedPaysTheRefundsThatHaveFailedMeanwhile(t *testing.T) {
	p := paid()
	follow(p, participant.Undoing)
	first := cancel(p).Money().Minor
	follow(p, participant.UndoRefused)
	answer(p, call.Refused, "")
	if second := cancel(p).Money().Minor; first != 90 || second != 120 {
		t.Errorf("it asks for %d, and then for %d", first, second)
	}
}

func TestARefundOfNothingLeavesItsKeyUnused(t *testing.T) {
	p := paid()
	p.RecordAtProvider(account.Chargeback, "c", ledger.Amount{Minor: 120}, now)
	first := cancel(p)
	answer(p, call.Done, "")
	if p.RecordAtProvider(account.ChargebackReversed, "c", ledger.Amount{Minor: 120}, now); !p.OwesAgain() {
		t.Fatal("nothing is owed")
	}
	p.Reopen(participant.Begin(saga.Payment, p.Record, now), "c")
	p.FixCancellation()
	if second := cancel(p); first.Money().Minor != 0 || second.Money().Minor != 120 || second.Key != first.Key {
		t.Errorf("it asks for %+v, and then for %+v", first, second)
	}
}

func TestARefundInPartThatPaidAnotherAmountSaysSo(t *testing.T) {
	refund := &participant.Record{Subject: saga.Subject{OrderID: "o", Part: "r", Purchase: paid().Purchase}}
	refund.State = participant.Undoing
	participant.Begin(saga.Refund, refund, now).Report(refund.Request(saga.Refund), call.Outcome{Status: call.Done, Amount: "17"})
	if fact := refund.Journal.Last(); fact.Type != message.PartRefunded || !strings.Contains(fact.Detail, "moved 17") {
		t.Errorf("got %+v", fact)
	}
}
