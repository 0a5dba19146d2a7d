package upgrade

import (
	"strconv"
	"strings"

	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/payment"
)

// history turns the facts about one refund, capture or cancellation into the attempts that they stand for.
type history struct {
	// asked has the part, the kind and the amount of each attempt. Its Attempt is that of the next one.
	asked    payment.Operation
	attempts payment.Ledger
	// rowPrefix begins the numbers of the part's rows in the money journal. The cancellation's have none.
	rowPrefix string
	// refused says that the last attempt was refused, and has not been asked for again.
	refused bool
}

func (h *history) begin(amount payment.Amount) *payment.Operation {
	op := h.asked
	op.Amount, op.Version = amount, paymentVersion
	h.attempts = append(h.attempts, op)
	return &h.attempts[len(h.attempts)-1]
}

// add appends an outcome. One that has moved money gets the number that its row of the journal has had all along.
func (h *history) add(op *payment.Operation, seq int, fact message.Fact, outcome payment.Outcome) {
	if outcome.Time = fact.Time; outcome.Moved.Minor != 0 {
		outcome.Row = h.rowPrefix + strconv.Itoa(seq) + "-" + string(cashier.MovementOf(op, outcome.Status))
	}
	op.Outcomes = append(op.Outcomes, outcome)
}

// standing returns the attempt whose money has moved and has not come back, or nil.
func (h *history) standing() *payment.Operation {
	return h.attempts.Latest(func(op *payment.Operation) bool { return op.State() == payment.Succeeded })
}

func (h *history) lastCall() *payment.Operation {
	return h.attempts.Latest(func(op *payment.Operation) bool { return op.Origin == payment.Called })
}

func (h *history) take(seq int, fact message.Fact) {
	switch fact.Type {
	case message.PaymentRefunded, message.PaymentCancelled, message.PartRefunded, message.PaymentCaptured:
		h.succeed(seq, fact)
	case message.RefundFailed, message.PartRefundFailed, message.CaptureFailed:
		h.refuse(seq, fact)
	case message.PartRefundCovered, message.CaptureSkipped:
		op := h.lastCall()
		if !h.refused {
			op = h.begin(h.asked.Amount)
		}
		h.add(op, seq, fact, payment.Outcome{Status: payment.Dropped, Detail: fact.Detail})
	case message.RefundRepeated, message.PartRefundRepeated:
		h.repeat(seq, fact)
	case message.StepWaiting:
		h.refused = false
	case message.StepConfirmed:
		if op := h.lastCall(); op != nil && op.InDoubt() {
			h.add(op, seq, fact, payment.Outcome{Status: payment.Confirmed, Detail: fact.Detail})
		}
	}
}

func (h *history) succeed(seq int, fact message.Fact) {
	amount := h.asked.Amount
	if fact.RefundAmount != "" {
		amount = payment.Amount{Minor: fact.RefundAmount.Decimal().Units, Tax: fact.RefundTax.Decimal().Units}
	}
	if nothingWasLeft := amount.Minor == 0 && h.asked.Kind == payment.Refund; nothingWasLeft {
		return
	}
	op := h.lastCall()
	byHand := fact.Settled != "" || message.ResolutionIn(fact.Detail) != "" // Format 1 marked a person's word only in the detail.
	if !byHand || !h.refused {
		op = h.begin(amount)
	}
	if byHand {
		if h.add(op, seq, fact, payment.Outcome{Status: payment.Replaced}); fact.InDoubt != "" {
			h.add(op, seq, fact, payment.Outcome{Status: payment.Doubted})
		}
		attempt := op.Attempt
		op = h.begin(amount)
		op.Origin, op.Attempt, h.asked.Attempt = payment.ByHand, attempt, h.asked.Attempt+1
	}
	h.refused = false
	h.add(op, seq, fact, payment.Outcome{
		Status: payment.Succeeded, Moved: movedBy(op, amount), Reference: fact.ProviderReference, Detail: fact.Detail,
	})
}

func (h *history) refuse(seq int, fact message.Fact) {
	outcome := payment.Outcome{Status: payment.Refused, Detail: fact.Detail, Disputed: fact.Reason == message.Disputed}
	switch op := h.standing(); {
	case op != nil:
		outcome.Status, outcome.Moved, outcome.Reference = payment.FailedLater, op.Moved().Negated(), op.Reference()
		h.add(op, seq, fact, outcome)
		h.refused = op.Origin == payment.Called
	case fact.ProviderReference != "": // Money had come back after a cancellation that found none. No key was used up for that.
		return
	default:
		outcome.OnlyInFull = strings.HasPrefix(fact.Detail, "the provider does not support partial-refund")
		h.add(h.begin(h.asked.Amount), seq, fact, outcome)
		h.refused = true
	}
	h.asked.Attempt++
}

// repeat takes the news that both a person and the provider had refunded. Format 2 counted that once, as the provider's refund.
func (h *history) repeat(seq int, fact message.Fact) {
	vouched, paid := h.standing(), h.lastCall()
	if vouched == nil || vouched.Origin != payment.ByHand {
		h.asked.Attempt++
		return
	}
	moved := vouched.Moved()
	h.add(vouched, seq, fact, payment.Outcome{Status: payment.Merged, Moved: moved.Negated(), Reference: vouched.Reference(), Other: paid.ID()})
	h.add(paid, seq, fact, payment.Outcome{Status: payment.Succeeded, Moved: moved, Reference: fact.ProviderReference})
	h.add(paid, seq, fact, payment.Outcome{Status: payment.Same, Other: vouched.ID()})
}

// oldCall is the state of the call that a row of format 2 waited on.
type oldCall struct {
	// underWay says that the row was UNDOING, and amount is what its call asks for.
	underWay                 bool
	amount                   payment.Amount
	round, prompts, answered int
	checkpoint               string
	last                     message.Fact
}

// end adds the attempt that is under way, under the key that it has had, and gives the last attempt the state of the row's call.
func (h *history) end(c oldCall) {
	if c.underWay {
		h.asked.Attempt = c.round
		h.begin(c.amount).Checkpoint = c.checkpoint
	}
	op := h.lastCall()
	if op == nil {
		return
	}
	op.Prompts, op.Answered = c.prompts, c.answered
	status := map[message.Type]payment.Status{message.StepStalled: payment.Stalled, message.StepWaiting: payment.Waiting}[c.last.Type]
	if status != "" && (op.State() == payment.Open || op.InDoubt()) {
		h.add(op, 0, c.last, payment.Outcome{Status: status, Detail: c.last.Detail})
	}
}

// nameVouched gives the refund that a person vouched for the reference under which the provider has since reported it.
func (h *history) nameVouched(reference string) {
	if op := h.standing(); op != nil && op.Origin == payment.ByHand && op.Reference() == "" && reference != "" {
		op.Outcomes = append(op.Outcomes, payment.Outcome{Status: payment.Confirmed, Time: op.Last().Time, Reference: reference})
	}
}
