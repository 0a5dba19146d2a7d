package payment

import (
	"context"
	"slices"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/service/step"
	"ordersaga/internal/store"
)

// This file takes in what has happened at the provider without the service's asking.

// Notice takes word from the provider, such as a webhook.
func (s *Service) Notice(ctx context.Context, notice call.Notice) error {
	remote := s.checkout
	if notice.Part != "" {
		remote = s.followUps[saga.FollowUpOf(notice.Part)]
	}
	task := remote.OnRow(notice.OrderID, notice.Part, func(b *engine.Batch, row *step.Row) {
		if row.Provider != s.kind {
			return
		}
		claim := notice
		if claim.Operation == call.Charge { // A provider speaks of a hold as it does of a charge.
			claim.Operation = paymentOf(row).Step().Action.Operation
		}
		remote.Decide(b, row, func(d *participant.Decision) {
			d.Notice(claim)
			// A hold that is known only from a person's word has no reference to compare.
			if notice.Captured != nil && (notice.Reference == row.Reference || row.Reference == "") {
				paymentOf(row).EndHold(d, notice.Captured.Minor)
			}
		})
	})
	if len(notice.Movements) > 0 {
		task = engine.Together(task, s.takeMovements(notice))
	}
	return s.engine.Do(ctx, "take a provider's notice", task)
}

// DiscardNotice logs and counts a notice that is a call.ErrUnusableNotice. An endpoint that is set up with the wrong events would
// otherwise miss every chargeback in silence.
func (s *Service) DiscardNotice(why error) {
	s.checkout.UnusableNotices.Add(1)
	s.engine.Log.Warn("a webhook of the payment provider was discarded", "error", why)
}

// UnusableNotices counts the calls of DiscardNotice.
func (s *Service) UnusableNotices() int64 { return s.checkout.UnusableNotices.Load() }

// needWithRefunds takes its locks against the schema's order. The rare deadlock is retried, as any conflict is.
func needWithRefunds(b *engine.Batch, orderID string) {
	if Payments.Need(b.Rows, orderID) {
		for _, part := range step.Load(b, Payments.Table, orderID).Balance.Unconfirmed() {
			Refunds.Need(b.Rows, store.Key(orderID, part))
		}
	}
}

func (s *Service) takeMovements(notice call.Notice) *engine.Task {
	return &engine.Task{
		Need: func(b *engine.Batch) { needWithRefunds(b, notice.OrderID) },
		Decide: func(b *engine.Batch) {
			row := step.Load(b, Payments.Table, notice.OrderID)
			references := []string{row.Reference, row.Checkpoint, row.Balance.CaptureReference}
			if ours := row.Provider == s.kind && notice.Reference != "" && slices.Contains(references, notice.Reference); !ours {
				return
			}
			for _, movement := range notice.Movements {
				s.takeMovement(b, row, movement)
			}
		},
	}
}

func (s *Service) takeMovement(b *engine.Batch, row *step.Row, movement call.Movement) {
	kind := ledger.KindAtProvider(movement.Kind)
	if kind == "" || movement.Amount.Currency != row.Amount.Currency {
		return // Reconciliation against the provider names it.
	}
	switch byHand, news := paymentOf(row).MatchByHand(movement); {
	case byHand == nil:
		b.Publish(paymentOf(row).Recorded(s.record(b, row, kind, movement.Reference, ledger.Amount{Minor: movement.Amount.Minor})...)...)
	case news:
		Payments.Put(b.Rows, row)
		remote, refund := s.checkout, row
		if byHand.Part != "" {
			remote, refund = s.followUps[saga.Refund], step.Load(b, Refunds.Table, store.Key(row.OrderID, byHand.Part))
		}
		remote.Decide(b, refund, func(d *participant.Decision) {
			if movement.Kind == call.MovementRefundFailed {
				d.FailedAtProvider(movement.Reference)
			} else if refund != row {
				d.DoneAtProvider(movement.Reference)
			}
		})
	}
}

// record adds a movement to the payment and the journal, unless they have it. It returns what was new.
func (s *Service) record(b *engine.Batch, row *step.Row, kind aftersale.Kind, reference string, amount ledger.Amount) []ledger.Deduction {
	added := paymentOf(row).RecordAtProvider(kind, reference, amount, b.Now)
	if len(added) > 0 {
		Payments.Put(b.Rows, row)
		appendAll(b, operationOf(row).TransactionsAtProvider(added...))
		if cameBack := added[len(added)-1].Minor < 0; cameBack && paymentOf(row).OwesAgain() {
			s.checkout.Decide(b, row, func(d *participant.Decision) { paymentOf(row).Reopen(d, reference) })
		}
		s.reconsiderUnsent(b, row)
	}
	return added
}

// reconsiderUnsent holds the refunds that wait for their first request against what is now left of the payment.
func (s *Service) reconsiderUnsent(b *engine.Batch, row *step.Row) {
	reconsider := func(*participant.Decision) {} // The hooks do it.
	for _, part := range row.Balance.Unconfirmed() {
		// A refund that an earlier task of this batch has begun is loaded too.
		s.followUps[saga.Refund].Decide(b, step.Load(b, Refunds.Table, store.Key(row.OrderID, part)), reconsider)
	}
	s.checkout.Decide(b, row, reconsider)
}

// recordTransaction takes the shop's word for a movement, and answers each time.
func (s *Service) recordTransaction(m *message.Message) *engine.Task {
	return &engine.Task{
		Need: func(b *engine.Batch) { needWithRefunds(b, m.OrderID) },
		Decide: func(b *engine.Batch) {
			row := step.Load(b, Payments.Table, m.OrderID)
			if row.Purchase == nil {
				b.Reject(errNoPayment)
				return
			}
			s.record(b, row, m.Entry.Kind, m.Entry.Reference, ledger.AmountOf(m.Entry))
			b.Publish(paymentOf(row).Recorded(*row.Balance.Find(aftersale.PartAtProvider(m.Entry.Kind, m.Entry.Reference)))...)
		},
	}
}

// repeatMovements tells a redriven order again of all that has happened at the provider.
func (s *Service) repeatMovements(orderID string) *engine.Task {
	return s.checkout.OnRow(orderID, "", func(b *engine.Batch, row *step.Row) {
		b.Publish(paymentOf(row).Recorded(row.Balance.Deductions...)...)
	})
}
