package stripe

import (
	"context"
	"iter"
	"time"

	"github.com/stripe/stripe-go/v85"
)

// paidOrdersDepth bounds the balance transactions that PaidOrders reads, since an account may have millions from other programs.
const paidOrdersDepth = 1000

// PaidOrders lists the orders that were charged from a time on, newest first. Unlike Statement, it has those of every
// ordersaga deployment on the account. An error ends it.
func (p *Provider) PaidOrders(ctx context.Context, from time.Time) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		params := &stripe.BalanceTransactionListParams{
			ListParams:   stripe.ListParams{Limit: new(int64(statementPageSize))},
			CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: from.Unix()}, Expand: []*string{new("data.source")},
		}
		read := 0
		for transaction, err := range p.client.V1BalanceTransactions.List(ctx, params).All(ctx) {
			if err != nil {
				yield("", err)
				return
			}
			orderID := ""
			if source := transaction.Source; source != nil && source.Charge != nil {
				orderID = source.Charge.Metadata[orderIDMetadata]
			}
			if read++; (orderID != "" && !yield(orderID, nil)) || read == paidOrdersDepth {
				return
			}
		}
	}
}
