package books

import (
	"slices"

	"ordersaga/internal/domain/ledger"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/saga"
)

// journal checks that the money journal has each movement that the payment service's rows stand for, and no other.
func (c *checker) journal() {
	unexplained := slices.Clone(c.Transactions)
	for _, derived := range c.derivedTransactions() {
		at := slices.IndexFunc(unexplained, func(t *ledger.Transaction) bool { return t.Number == derived.Number })
		if at < 0 {
			c.violate("missing-transaction", "the journal lacks the %s of %s", derived.Kind, derived.Money())
			continue
		}
		stored := *unexplained[at]
		if stored.Time.Equal(derived.Time) {
			stored.Time = derived.Time
		}
		if stored != derived {
			c.violate("wrong-transaction", "a row of the journal differs from the %s of %s that it stands for", derived.Kind, derived.Money())
		}
		unexplained = slices.Delete(unexplained, at, at+1)
	}
	for _, t := range unexplained {
		c.violate("orphaned-transaction", "the journal has a %s of %s, which the payment service has no other record of", t.Kind, t.Money())
	}
}

// net checks the money that the order shows against the money that has moved.
func (c *checker) net() {
	report := c.Order.Progress[message.Payment]
	if record := c.Steps[message.Payment]; record == nil || report.Trouble(false, false) == saga.DoneLate {
		return // The order shows a charge that came too late only once it has been refunded.
	}
	shown := c.Order.Payment()
	if shown.Refunded.Units > shown.Captured.Units {
		c.violate("wrong-account", "%s has been refunded, but only %s was taken", shown.Refunded, shown.Captured)
	}
	kept := money.Money{Minor: shown.Captured.Units - shown.Refunded.Units - shown.Disputed.Units, Currency: c.Order.Amount().Currency}
	if moved := netOf(c.derivedTransactions()); moved != kept.Minor {
		c.violate("wrong-net", "the order shows that the shop has kept %s, but its movements add up to %s", kept, c.Order.Decimal(moved))
	}
}
