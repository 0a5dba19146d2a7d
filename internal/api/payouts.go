package api

import (
	"context"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/store"
)

// Payout is one transfer from a payment provider to the shop's bank.
type Payout struct {
	ID            string            `json:"id" doc:"The reference, after the provider's name and a colon unless that is the default provider."`
	Provider      string            `json:"provider"`
	Reference     string            `json:"reference" doc:"The provider's id for the payout."`
	Time          time.Time         `json:"time"`
	Status        settlement.Status `json:"status" enum:"PENDING,PAID,FAILED" doc:"PENDING until the provider has listed the payout's movements."`
	Currency      string            `json:"currency"`
	Amount        money.Decimal     `json:"amount" doc:"What the bank receives."`
	Gross         money.Decimal     `json:"gross" doc:"The sum of the movements, before fees."`
	Fees          money.Decimal     `json:"fees"`
	Unexplained   money.Decimal     `json:"unexplained" doc:"The amount less the gross, plus the fees. Anything but zero is a difference in reconciliation."`
	MovementCount int               `json:"movementCount"`
	Itemized      bool              `json:"itemized" doc:"False if the provider does not say which movements make up the payout."`
}

// PayoutMovement is one of the movements that make up a payout. Its amounts are negative where money left the shop.
type PayoutMovement struct {
	Payout          string            `json:"payout" doc:"The payout's reference."`
	Time            time.Time         `json:"time"`
	Kind            call.MovementKind `json:"kind" enum:"charge,refund,refund-failed,chargeback,chargeback-reversed,fee,payout-failed,other"`
	OrderID         string            `json:"orderId,omitempty"`
	Reference       string            `json:"reference"`
	Amount          money.Decimal     `json:"amount" doc:"In the customer's currency."`
	Currency        string            `json:"currency"`
	SettledAmount   money.Decimal     `json:"settledAmount" doc:"The same money in the payout's currency, before the fee."`
	SettledCurrency string            `json:"settledCurrency"`
	Fee             money.Decimal     `json:"fee"`
	Net             money.Decimal     `json:"net" doc:"The settledAmount less the fee."`
}

// PayoutInFull is a payout with a page of its movements.
type PayoutInFull struct {
	Payout
	Movements []PayoutMovement `json:"movements" nullable:"false"`
	Next      string           `json:"next,omitempty" doc:"Pass it as cursor to get more movements. Absent on the last page."`
}

// ShowPayout gives a payout's time in a zone.
func ShowPayout(p *settlement.Payout, zone *time.Location) Payout {
	exact := func(minor int64) money.Decimal { return money.Decimal{Units: minor, Scale: p.Amount.Currency.Digits} }
	return Payout{
		ID: p.ID, Provider: p.Provider, Reference: p.Reference, Time: p.Time.In(zone), Status: p.Status, Currency: p.Amount.Currency.Code,
		Amount: p.Amount.Decimal(), Gross: exact(p.Gross), Fees: exact(p.Fees), Unexplained: exact(p.Unexplained),
		MovementCount: p.Movements, Itemized: p.Itemized,
	}
}

// ShowPayoutMovement gives a line's time in a zone.
func ShowPayoutMovement(l *settlement.Line, zone *time.Location) PayoutMovement {
	exact := func(minor int64) money.Decimal { return money.Decimal{Units: minor, Scale: l.Settled.Currency.Digits} }
	return PayoutMovement{
		Payout: l.Payout, Time: l.Time.In(zone), Kind: l.Kind, OrderID: l.OrderID, Reference: l.Reference, Amount: l.Amount.Decimal(),
		Currency: l.Amount.Currency.Code, SettledAmount: l.Settled.Decimal(), SettledCurrency: l.Settled.Currency.Code,
		Fee: exact(l.Fee), Net: exact(l.Net()),
	}
}

type payoutsInput struct {
	Paging
	Days
}

type payoutInput struct {
	ID string `path:"id"`
	Paging
	Zone
}

// Payouts reads a page of payouts, oldest first.
func (s *Server) Payouts(ctx context.Context, days Days, paging Paging) (List[Payout], error) {
	span, err := days.span(s.Zone)
	if err != nil {
		return List[Payout]{}, err
	}
	return ListOf(paging, func(after store.Cursor, limit int) (store.Page[settlement.Payout], error) {
		return s.Services.Payment.Payouts(ctx, span.from, span.to, after, limit)
	}, func(p *settlement.Payout) Payout { return ShowPayout(p, span.zone) })
}

// Payout reads one payout with a page of its movements.
func (s *Server) Payout(ctx context.Context, id string, zone Zone, paging Paging) (PayoutInFull, error) {
	span, err := Days{Zone: zone}.span(s.Zone)
	if err != nil {
		return PayoutInFull{}, err
	}
	payout, err := s.Services.Payment.Payout(ctx, id)
	if err != nil {
		return PayoutInFull{}, err
	}
	movements, err := ListOf(paging, func(after store.Cursor, limit int) (store.Page[settlement.Line], error) {
		return s.Services.Payment.PayoutLines(ctx, payout, after, limit)
	}, func(l *settlement.Line) PayoutMovement { return ShowPayoutMovement(l, span.zone) })
	return PayoutInFull{ShowPayout(payout, span.zone), movements.Items, movements.Next}, err
}

func (s *Server) payoutRoutes() {
	answer(s, report("list-payouts", "/payouts", "payments", "List the providers' payouts, oldest first"),
		func(ctx context.Context, in *payoutsInput) (List[Payout], error) {
			return s.Payouts(ctx, in.Days, in.Paging)
		})
	answer(s, report("get-payout", "/payouts/{id}", "payments", "Read a payout with the movements that make it up"),
		func(ctx context.Context, in *payoutInput) (PayoutInFull, error) {
			return s.Payout(ctx, in.ID, in.Zone, in.Paging)
		})
}
