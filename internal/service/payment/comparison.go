package payment

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// This file has the payment service's side of the comparison between the money journal and the provider's records.

// Concerns reports whether the current provider may have a record of a journal transaction. That includes transactions made by hand, which
// a person may have made at the provider.
func (s *Service) Concerns(t *cashier.Transaction) bool {
	return t.Kind != cashier.TaxCorrection && (t.Provider == s.kind || t.Provider == cashier.ByHand)
}

// History returns ordersaga's side of an order's comparison with the provider, and when the order was placed. It lists the movements that
// the provider must have, and as optional those it may have, such as a call under way. The caller adds the provider's side.
func (s *Service) History(ctx context.Context, orderID string) (history books.History, placedAt time.Time, err error) {
	history.OrderID = orderID
	err = s.engine.Store.View(ctx, func(snapshot store.Reader) error {
		paid, err := Payments.Find(ctx, snapshot, orderID)
		if len(paid) == 0 || paid[0].Purchase == nil {
			return err
		}
		row := paid[0]
		mayHave := func(kind call.MovementKind, minor int64) {
			movement := call.Movement{Kind: kind, OrderID: orderID, Amount: money.Money{Minor: minor, Currency: row.Amount.Currency}}
			history.Ours = append(history.Ours, books.Expected{Movement: movement, Optional: true})
		}
		history.Known, history.Paid, history.OrderReference = true, row.State.Holds(), row.Purchase.Reference
		if placedAt = row.Purchase.PlacedAt; row.checkoutRequest().Key != "" {
			mayHave(call.MovementCharge, row.Amount.Minor)
		}
		for i := range row.Ledger {
			if op := &row.Ledger[i]; op.Kind != payment.Release && row.CallFor(op).Key != "" {
				mayHave(cashier.MovementOf(op, payment.Succeeded), op.Amount.Minor)
			}
		}
		for t, err := range Transactions.All(ctx, snapshot, store.Query{Where: Transactions.Under(orderID)}) {
			if err != nil {
				return err
			}
			if s.Concerns(t) && !row.isMerged(t) {
				history.Ours = append(history.Ours, books.Expected{Movement: t.Movement(), Optional: t.Provider == cashier.ByHand})
			}
		}
		return nil
	})
	return history, placedAt, err
}

// isMerged reports whether a journal row is a refund recorded by hand that turned out to be the same as a refund that the provider
// reported. The provider's refund has its own row, so only that row is compared.
func (r *Row) isMerged(t *cashier.Transaction) bool {
	return r.Ledger.Any(func(op *payment.Operation) bool {
		return op.Has(payment.Merged) && slices.ContainsFunc(op.Outcomes, func(o payment.Outcome) bool { return o.Row == t.Number })
	})
}

type verdictRow struct {
	Provider string
	books.Verdict
}

// verdicts stores the result of the latest comparison with each kind of provider. The differences are stored in findings. A stored verdict
// may list Violations of its own too, which count as open differences until a new comparison covers them.
var verdicts = store.NewTable("provider_verdicts",
	store.Text("provider", func(v *verdictRow) *string { return &v.Provider }),
	store.JSON("verdict", func(v *verdictRow) *books.Verdict { return &v.Verdict }).ReshapedBy(3),
).AddedBy(2)

// Verdict returns the open differences and the latest comparison, or nil if there is neither.
func (s *Service) Verdict(ctx context.Context) (verdict *books.Verdict, _ error) {
	err := s.engine.Store.View(ctx, func(snapshot store.Reader) error {
		rows, err := verdicts.Find(ctx, snapshot, s.kind)
		if err != nil {
			return err
		}
		open, err := findings.Count(ctx, snapshot, store.Query{Index: openFindings, Omit: "finding"})
		if err != nil || len(rows)+open == 0 {
			return err
		}
		page, err := findings.Page(ctx, snapshot, store.Query{Index: openFindings, Limit: books.MaxViolations})
		if verdict = new(books.Verdict); len(rows) > 0 {
			verdict = &rows[0].Verdict
		}
		verdict.Violations, verdict.Unlisted = append([]books.Violation{}, verdict.Violations...), verdict.Unlisted+open-len(page.Items)
		for _, row := range page.Items {
			verdict.Violations = append(verdict.Violations, row.Violation)
		}
		slices.SortFunc(verdict.Violations, func(a, b books.Violation) int {
			return cmp.Or(strings.Compare(a.OrderID, b.OrderID), a.Time.Compare(b.Time), strings.Compare(a.ID, b.ID))
		})
		return err
	})
	return verdict, err
}

// AmendVerdict updates the stored result of the latest comparison with the provider.
func (s *Service) AmendVerdict(ctx context.Context, amend func(*books.Verdict)) error {
	return s.engine.Do(ctx, "keep the provider's verdict", &engine.Task{
		Need: func(b *engine.Batch) { verdicts.Need(b.Rows, s.kind) },
		Decide: func(b *engine.Batch) {
			row := cmp.Or(verdicts.Get(b.Rows, s.kind), &verdictRow{Provider: s.kind})
			amend(&row.Verdict)
			verdicts.Put(b.Rows, row)
		},
	})
}
