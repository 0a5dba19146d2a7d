package sales

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ordersaga/internal/domain/money"
)

// Scope selects the sales that a report covers. From is inclusive and To is exclusive. A field with its zero value selects everything.
type Scope struct {
	From, To time.Time
	Currency string
	// Zone is the time zone in which hours, days and months begin. It is UTC if nil.
	Zone *time.Location
}

// Revenue is the sales of one currency in one interval.
type Revenue struct {
	Start        time.Time `json:"start,omitzero" doc:"The start of the interval, if one was asked for."`
	Currency     string    `json:"currency"`
	Orders       int64     `json:"orders"`
	Revenue      money.Sum `json:"revenue" doc:"The sum of goods, shipping, fees and tax, each net of refunds."`
	AverageOrder money.Sum `json:"averageOrder" doc:"Rounded half up to the currency's minor unit."`
	Goods        money.Sum `json:"goods" doc:"After discounts, and without tax."`
	Shipping     money.Sum `json:"shipping" doc:"Without tax."`
	Fees         money.Sum `json:"fees" doc:"Without tax."`
	Tax          money.Sum `json:"tax"`
	Refunded     money.Sum `json:"refunded" doc:"What shortages, returns and refunds have taken off the revenue."`
}

// Revenue returns a row for each interval and currency that has sales, sorted by interval and then by currency.
func (s *Service) Revenue(ctx context.Context, scope Scope, interval Interval) ([]Revenue, error) {
	sums, err := s.sum(ctx, &tally{rollup: hourlyOrders, summaries: revenueSummaries, scope: scope, interval: interval})
	slices.SortFunc(sums, byGroup)
	report := make([]Revenue, len(sums))
	for i, sum := range sums {
		report[i] = Revenue{
			Start: sum.start, Currency: sum.currency, Orders: sum.Count, Revenue: sum.Revenue,
			AverageOrder: sum.Revenue.Mean(max(1, sum.Count)),
			Goods:        sum.Goods(), Shipping: sum.withCurrencyScale(sum.Shipping),
			Fees: sum.withCurrencyScale(sum.Fees), Tax: sum.withCurrencyScale(sum.Tax), Refunded: sum.withCurrencyScale(sum.Refunded),
		}
	}
	return report, err
}

// AddUp sums the rows of a Revenue report into one total for each currency, without reading the database again.
func AddUp(intervals []Revenue) (totals []Revenue) {
	for _, part := range intervals {
		i, found := slices.BinarySearchFunc(totals, part.Currency, func(t Revenue, code string) int {
			return strings.Compare(t.Currency, code)
		})
		if !found {
			totals = slices.Insert(totals, i, Revenue{Currency: part.Currency})
		}
		t := &totals[i]
		t.Orders, t.Revenue, t.Refunded = t.Orders+part.Orders, t.Revenue.Plus(part.Revenue), t.Refunded.Plus(part.Refunded)
		t.Goods, t.Shipping = t.Goods.Plus(part.Goods), t.Shipping.Plus(part.Shipping)
		t.Fees, t.Tax = t.Fees.Plus(part.Fees), t.Tax.Plus(part.Tax)
		t.AverageOrder = t.Revenue.Mean(max(1, t.Orders))
	}
	return totals
}

// ProductSales is the sales of one product in one currency.
type ProductSales struct {
	SKU      string    `json:"sku"`
	Currency string    `json:"currency"`
	Units    int64     `json:"units" doc:"Less those that were short or came back."`
	Revenue  money.Sum `json:"revenue" doc:"After discounts, with tax, and less what is refunded."`
	Refunded money.Sum `json:"refunded" doc:"What went back for this product's shortages and returns."`
}

// TopProducts returns up to limit best-selling products for each currency. They are ranked by units, or by revenue if byRevenue is set.
func (s *Service) TopProducts(ctx context.Context, scope Scope, byRevenue bool, limit int) ([]ProductSales, error) {
	sums, err := s.sum(ctx, &tally{rollup: hourlyProducts, summaries: productSummaries, scope: scope})
	slices.SortFunc(sums, func(a, b *sum) int {
		first, second := cmp.Compare(b.Count, a.Count), b.Revenue.Compare(a.Revenue)
		if byRevenue {
			first, second = second, first
		}
		return cmp.Or(strings.Compare(a.currency, b.currency), first, second, strings.Compare(a.sku, b.sku))
	})
	report, listed := []ProductSales{}, map[string]int{}
	for _, sum := range sums {
		if listed[sum.currency]++; listed[sum.currency] <= limit {
			report = append(report, ProductSales{
				SKU: sum.sku, Currency: sum.currency, Units: sum.Count, Revenue: sum.Revenue, Refunded: sum.withCurrencyScale(sum.Refunded),
			})
		}
	}
	return report, err
}
