package payment_test

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/books"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/settlement"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/reconcile"
	"ordersaga/internal/provider/httpprovider"
	"ordersaga/internal/provider/providertest"
	"ordersaga/internal/service"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/store"
	"ordersaga/test/rig/inprocess"
)

const day = 24 * time.Hour

type adapter interface {
	engine.Provider
	payment.Balance
	Statement(context.Context, time.Time) iter.Seq2[call.Movement, error]
}

// paidShop is a shop whose payments go through a real adapter, to a fake provider.
type paidShop struct {
	*inprocess.Shop
	adapter adapter
}

func newPaidShop(t *testing.T, adapter adapter) paidShop {
	s := paidShop{adapter: adapter, Shop: inprocess.New(t, func(settings *service.Settings) {
		provider := settings.Payments["default"]
		provider.Provider.Provider = adapter
		settings.Payments["default"] = provider
	})}
	// The fakes go by the wall's clock, and the journal's rows must come before their payouts.
	s.Jump(time.Since(s.Now()) - time.Hour)
	return s
}

func newHTTPShop(t *testing.T) (paidShop, *providertest.Server) {
	fake := providertest.New(t)
	fake.SupportStatement()
	fake.SupportPartialRefund()
	fake.ChargeFee(2.9, 30)
	provider, err := httpprovider.New(httpprovider.Config{URL: fake.URL, SigningSecret: providertest.Secret})
	if err != nil {
		t.Fatal(err)
	}
	return newPaidShop(t, provider), fake
}

// sell places an order for each price, in dollars.
func (s paidShop) sell(prices ...int) (ids []string) {
	for _, price := range prices {
		ids = append(ids, s.Buy(fmt.Sprintf(`{"customerId":"c%d","paymentMethod":"pm_card","items":[{"sku":"A","quantity":1,"unitPrice":%[1]d}]}`, price)))
	}
	s.Advance(inprocess.Tick) // A charge at Stripe takes a second call.
	return ids
}

// compare compares the last two hours, as a schedule would, and returns the open differences of payouts.
func (s paidShop) compare() (differences []books.Violation) {
	s.Helper()
	provider := reconcile.Provider{
		Payments: s.Payment, Now: time.Now,
		Statements: map[string]reconcile.Statement{"default": s.adapter.Statement}, Balances: map[string]payment.Balance{"default": s.adapter},
	}
	report := books.NewReport()
	_, err := provider.Compare(s.Context(), time.Now().Add(-2*time.Hour), time.Now(), report)
	s.Must(err)
	for _, violation := range report.Violations {
		if violation.PayoutID != "" {
			differences = append(differences, violation)
		}
	}
	return differences
}

// expect compares, and fails unless the differences of payouts are one for each text, which it must contain.
func (s paidShop) expect(texts ...string) []books.Violation {
	s.Helper()
	differences := s.compare()
	if len(differences) != len(texts) {
		s.Fatalf("the differences are %+v, not %q", differences, texts)
	}
	for i, d := range differences {
		if got := d.Rule + " " + d.PayoutID + ": " + d.Detail; !strings.Contains(got, texts[i]) {
			s.Errorf("%q does not say %q", got, texts[i])
		}
	}
	return differences
}

func (s paidShop) payout(id string) string {
	s.Helper()
	p, err := s.Payment.Payout(s.Context(), id)
	s.Must(err)
	return fmt.Sprintf("%s %s itemized=%t movements=%d gross=%d fees=%d unexplained=%d", p.Status, p.Amount, p.Itemized, p.Movements, p.Gross, p.Fees, p.Unexplained)
}

func (s paidShop) linesOf(id string) (lines []string) {
	s.Helper()
	p, err := s.Payment.Payout(s.Context(), id)
	s.Must(err)
	var after store.Cursor
	for more := true; more; more = after != nil {
		page, err := s.Payment.PayoutLines(s.Context(), p, after, 2)
		s.Must(err)
		for _, l := range page.Items {
			lines = append(lines, fmt.Sprintf("%s(%s %s as %s less %d)", l.Kind, l.OrderID, l.Amount, l.Settled, l.Fee))
		}
		after = page.Next
	}
	return lines
}

func TestASoundPayoutWithTwoCurrenciesARefundAndAChargebackHasNoRemainder(t *testing.T) {
	s, fake := newHTTPShop(t)
	fake.SettleIn("EUR", 0.9)
	ids := s.sell(100, 40)
	s.Buy(inprocess.BasketWith(`"currency":"EUR"`))
	fake.SettleIn("EUR", 0.8)
	s.Report(ids[0], refund("10"))
	fake.Plant(call.MovementChargeback, ids[1], 4000)
	fake.Plant(call.MovementCharge, "another-shop", 1000)
	fake.BillFee(500)
	id := fake.PayOut()
	for range 2 {
		s.expect()
		s.Equal("the payout", s.payout(id), "PAID 103.34 EUR itemized=true movements=7 gross=11400 fees=1066 unexplained=0")
		s.Equal("its lines", s.linesOf(id), "[charge(order-0001 100.00 USD as 90.00 EUR less 291) charge(order-0002 40.00 USD as 36.00 EUR less 134) "+
			"charge(order-0003 20.00 EUR as 20.00 EUR less 88) refund(order-0001 -10.00 USD as -8.00 EUR less 0) "+
			"chargeback(order-0002 -40.00 USD as -32.00 EUR less 0) charge( 10.00 USD as 8.00 EUR less 53) fee( 0.00 EUR as 0.00 EUR less 500)]")
	}
	s.Equal("the journal", s.Journal(ids[0]), "[charge 100.00 refund -10.00]")
	s.Equal("the tables with the customer's id", strings.Contains(fmt.Sprint(s.TablesWith("c100")), "provider_"), "false")
}

func TestAWrongFeeIsNamedUntilItIsMended(t *testing.T) {
	s, fake := newHTTPShop(t)
	ids := s.sell(10, 20, 30, 40)
	fake.PayOut()
	mend := fake.PlantWrongFee(ids[1], 150)
	s.expect("payout-unexplained payout-1: the payout payout-1 is for 95.90 USD, but its movements come to 100.00 USD, less 5.60 USD of fees. " +
		"That leaves 1.50 USD unexplained. A fee is probably wrong: the charge charge/order-0002 of 20.00 USD for order order-0002 has a fee of " +
		"2.38 USD, and 0.88 USD would fit")
	mend()
	s.expect()
}

func TestAMovementThatGoesMissingIsNamedUntilItIsBack(t *testing.T) {
	s, fake := newHTTPShop(t)
	ids := s.sell(10, 20, 30)
	id := fake.PayOut()
	s.expect()
	mend := fake.PlantMissingMovement(ids[0])
	s.expect("That leaves 9.41 USD unexplained. A movement is probably missing: the journal has the charge charge/order-0001 of 10.00 USD")
	s.Equal("the payout", s.payout(id), "PAID 57.36 USD itemized=true movements=2 gross=5000 fees=205 unexplained=941")
	mend()
	s.expect()
}

func TestAFailedPayoutIsNamedAndItsMoneyGoesOutWithTheNext(t *testing.T) {
	s, fake := newHTTPShop(t)
	s.sell(10)
	first := fake.PayOut()
	fake.Backdate(20 * day)
	mend := fake.FailPayout(first)
	s.expect("payout-failed payout-1: the payout payout-1 of 9.41 USD has failed")
	mend()
	s.expect()
	s.Equal("once the failure is withdrawn", s.payout(first), "PAID 9.41 USD itemized=true movements=1 gross=1000 fees=59 unexplained=0")

	fake.FailPayout(first)
	second := fake.PayOut()
	_, err := s.Payment.AcceptFinding(s.Context(), s.expect("payout-failed payout-1")[0].ID, "paid out again")
	s.Must(err)
	s.expect()
	s.Equal("the first", s.payout(first), "FAILED 9.41 USD itemized=true movements=1 gross=1000 fees=59 unexplained=0")
	s.Equal("the second", s.linesOf(second), "[payout-failed( 9.41 USD as 9.41 USD less 0)]")
}

func TestAnAcceptedRemainderStaysAcceptedOnlyWhileItIsTheSame(t *testing.T) {
	s, fake := newHTTPShop(t)
	id := s.sell(10)[0]
	fake.PayOut()
	fake.PlantWrongFee(id, 5)
	_, err := s.Payment.AcceptFinding(s.Context(), s.expect("0.05 USD unexplained")[0].ID, "not worth a letter")
	s.Must(err)
	s.expect()
	fake.PlantWrongFee(id, 500)
	s.expect("5.05 USD unexplained")
}

func TestAPayoutIsExplainedByLinesFromLongBeforeThePeriod(t *testing.T) {
	s, fake := newHTTPShop(t)
	s.sell(10)
	fake.Backdate(200 * day)
	s.sell(20)
	first := fake.PayOut()
	s.expect()
	s.Equal("at the first reading", s.payout(first), "PAID 28.53 USD itemized=true movements=2 gross=3000 fees=147 unexplained=0")
}

func TestAPayoutIsSeenOnALineThatHasWaitedForWeeks(t *testing.T) {
	s, fake := newHTTPShop(t)
	s.sell(10)
	fake.PayOut()
	s.sell(20)
	fake.Backdate(30 * day)
	s.Must(s.Payment.ComparePayouts(s.Context(), "default", s.adapter, &books.Comparison{To: time.Now()}, time.Now()))
	second := fake.PayOut()
	s.expect()
	s.Equal("the payout", s.payout(second), "PAID 19.12 USD itemized=true movements=1 gross=2000 fees=88 unexplained=0")
}

func TestAPayoutThatNoItemNamesIsCheckedAgainstTheRunningBalance(t *testing.T) {
	s, fake := newHTTPShop(t)
	s.sell(100)
	fake.Backdate(200 * day)
	first := fake.PayOutAmount(6000)
	s.sell(10)
	second := fake.PayOutAmount(5000)
	s.expect("payout-2 is for 50.00 USD, but its movements come to 10.00 USD, less 0.59 USD of fees, on top of a balance of 36.80 USD. That leaves 3.79 USD")
	s.Equal("the first", s.payout(first), "PAID 60.00 USD itemized=false movements=1 gross=10000 fees=320 unexplained=0")
	s.Equal("the second's lines", s.linesOf(second), "[charge(order-0002 10.00 USD as 10.00 USD less 59)]")
}

// steadyBalance has a payout named po of so many charges of 1.00 USD, which it makes up as they are read.
type steadyBalance struct {
	charges int
	at      time.Time
}

func (b steadyBalance) Lines(_ context.Context, from time.Time) iter.Seq2[settlement.Line, error] {
	return func(yield func(settlement.Line, error) bool) {
		for i := 0; i <= b.charges && !b.at.Before(from); i++ {
			dollar := money.Money{Minor: 100, Currency: money.Currency{Code: "USD", Digits: 2}}
			line := settlement.Line{ID: fmt.Sprint(i), Kind: call.MovementCharge, Time: b.at, Amount: dollar, Settled: dollar, Payout: "po"}
			if i == b.charges {
				line.Kind, line.Reference, line.Settled.Minor = settlement.KindPayout, "po", -100*int64(i)
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}

func TestEachProviderHasPayoutsOfItsOwnOfAnySize(t *testing.T) {
	s := paidShop{Shop: inprocess.New(t, inprocess.GiftCards)}
	early, late := s.Now().Add(-2*day), s.Now().Add(-day)
	for provider, balance := range map[string]steadyBalance{"default": {1200, early}, "gift": {2, late}} {
		s.Must(s.Payment.ComparePayouts(s.Context(), provider, balance, &books.Comparison{To: s.Now()}, s.Now()))
	}
	s.Equal("the default provider's", s.payout("po"), "PAID 1200.00 USD itemized=true movements=1200 gross=120000 fees=0 unexplained=0")
	s.Equal("the other's", []any{s.payout("gift:po"), len(s.linesOf("gift:po"))}, "[PAID 2.00 USD itemized=true movements=2 gross=200 fees=0 unexplained=0 2]")
	for want, period := range map[string][2]time.Time{"[po gift:po]": {}, "[po]": {{}, late}, "[gift:po]": {late, {}}} {
		page, err := s.Payment.Payouts(s.Context(), period[0], period[1], nil, 10)
		s.Must(err)
		var ids []string
		for _, p := range page.Items {
			ids = append(ids, p.ID)
		}
		s.Equal("the payouts of a period", ids, want)
	}
	page, err := s.Payment.LinePostings(s.Context(), time.Time{}, late, nil, 1)
	s.Must(err)
	s.Equal("the first entry", page.Items[0].Name, "http/0")
	for _, id := range []string{"", "other", "http:po", "gift:", "po\x00"} {
		_, err := s.Payment.Payout(s.Context(), id)
		s.Refused(fmt.Sprintf("the id %q", id), err, payment.ErrNoPayout)
	}
}

func TestOldLinesOutlastAProviderThatHasForgottenThem(t *testing.T) {
	s := paidShop{Shop: inprocess.New(t)}
	read := func(balance steadyBalance) {
		s.Must(s.Payment.ComparePayouts(s.Context(), "default", balance, &books.Comparison{To: s.Now()}, s.Now()))
	}
	read(steadyBalance{2, s.Now().Add(-day)})
	s.Jump(60 * day)
	read(steadyBalance{charges: -1})
	s.Equal("the payout", s.payout("po"), "PAID 2.00 USD itemized=true movements=2 gross=200 fees=0 unexplained=0")
}

// edited is a provider whose lines are changed on their way.
type edited struct {
	adapter
	edit func(settlement.Line) []settlement.Line
}

func (e edited) Lines(ctx context.Context, from time.Time) iter.Seq2[settlement.Line, error] {
	return func(yield func(settlement.Line, error) bool) {
		for line, err := range e.adapter.Lines(ctx, from) {
			for _, line := range e.edit(line) {
				if !yield(line, err) {
					return
				}
			}
		}
	}
}

func TestAPayoutStaysAsItIsIfTheProviderDropsItOrListsItTwice(t *testing.T) {
	s, fake := newHTTPShop(t)
	s.sell(100, 40)
	fake.FailPayout(fake.PayOut())
	s.expect("payout-failed payout-1")
	stored := func() string {
		page, err := s.Payment.LinePostings(s.Context(), time.Time{}, time.Time{}, nil, 100)
		s.Must(err)
		return fmt.Sprint(len(page.Items), s.payout("payout-1"), s.linesOf("payout-1"))
	}
	before, sound := stored(), s.adapter
	for name, edit := range map[string]func(settlement.Line) []settlement.Line{
		"dropped": func(settlement.Line) []settlement.Line { return nil },
		"twice":   func(line settlement.Line) []settlement.Line { return []settlement.Line{line, line} },
	} {
		s.adapter = edited{sound, edit}
		s.expect("payout-failed payout-1")
		s.Equal(name, stored(), before)
	}
}
