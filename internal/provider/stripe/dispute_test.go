package stripe_test

import (
	"testing"

	"ordersaga/internal/domain/call"
)

func TestALostDisputeReinstatesOnlyWhatHadBeenRefunded(t *testing.T) {
	// The rate moves between the withdrawal and the reinstatement.
	for currency, rates := range map[string][2]float64{"usd": {0, 0}, "pln": {3.6412, 3.9087}, "gbp": {0.7931, 0.7702}} {
		p := newPayment(t, "pm_card", "100", "USD")
		p.fake.SettleIn(currency, rates[0])
		p.paidAndNowRefunding()
		p.refunding("1", 0, 3000).expectCalls(call.Done)
		p.fake.Dispute("o", 10000)
		p.fake.SettleIn(currency, rates[1])
		lost := p.fake.CloseDispute("o", false)
		p.expectNet(0)
		p.expectMovements(p.notice(lost).Movements, "chargeback o du_1 100.00 USD", "chargeback-reversed o du_1 30.00 USD")
		p.expectMovements(p.lastHour(),
			"charge o pi_1 100.00 USD", "refund o re_1 30.00 USD", "chargeback o du_1 100.00 USD", "chargeback-reversed o du_1 30.00 USD")
	}
}

func TestAWonDisputeReinstatesItsWholeAmountWhateverTheExchangeRate(t *testing.T) {
	p := newPayment(t, "pm_card", "1001", "JPY")
	p.fake.SettleIn("gbp", 0.21)
	p.paidAndNowRefunding()
	p.fake.Dispute("o", 1001)
	p.fake.SettleIn("gbp", 0.19)
	p.expectMovements(p.notice(p.fake.CloseDispute("o", true)).Movements, "chargeback o du_1 1001 JPY", "chargeback-reversed o du_1 1001 JPY")
}
