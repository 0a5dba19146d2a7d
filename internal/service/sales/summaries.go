package sales

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/sales"
	"ordersaga/internal/store"
)

// summary holds many totals of a day or a month of UTC in one row, a line for each. So a report of a year reads some dozens of rows, and
// not a row for each hour and product. Key is the key of the period.
type summary struct{ Key, Lines string }

// summaryKind describes one of the two summaries that each period has. Every line begins with a currency, a count, the revenue and the
// refunds. The rest of the line depends on the kind.
type summaryKind struct {
	table *store.Table[summary]
	// subject names what is summarised, for a person.
	subject string
	// A summary has a line for each sum that results from adding up the rollup by the interval.
	rollup   *store.Table[rollupRow]
	interval Interval
	// spellRest and parseRest write and read the rest of a line.
	spellRest func(*sum) string
	parseRest func(rest string, into *sales.Total) error
}

// productSummaries have a line for each product, which ends in the SKU:
//
//	USD 3 37.50 12.50 "MUG"
var productSummaries = &summaryKind{
	table: newSummaryTable("product_summaries"), subject: "the products sold", rollup: hourlyProducts,
	spellRest: func(s *sum) string { return strconv.Quote(s.sku) },
	parseRest: func(rest string, into *sales.Total) (err error) {
		into.SKU, err = strconv.Unquote(rest)
		return err
	},
}

// revenueSummaries have a line for each quarter of an hour, so that they serve every time zone. The line ends in the shipping, the fees,
// the tax and the Unix time at which the quarter begins:
//
//	USD 2 49.70 12.50 4.00 0 8.20 1773478800
var revenueSummaries = &summaryKind{
	table: newSummaryTable("revenue_summaries"), subject: "the revenue", rollup: quarterlyOrders, interval: quarterHour,
	spellRest: func(s *sum) string { return fmt.Sprint(s.Shipping, s.Fees, s.Tax, s.start.Unix()) },
	parseRest: func(rest string, into *sales.Total) error {
		rest, sumsErr := cutSums(rest, &into.Shipping, &into.Fees, &into.Tax)
		seconds, err := strconv.ParseInt(rest, 10, 64)
		start := time.Unix(seconds, 0).UTC()
		into.Hour, into.Quarter = start.Truncate(time.Hour), sales.QuarterOf(start)
		return cmp.Or(sumsErr, err)
	},
}

var summaryKinds = []*summaryKind{productSummaries, revenueSummaries}

func newSummaryTable(name string) *store.Table[summary] {
	return store.NewTable(name,
		store.Text("key", func(s *summary) *string { return &s.Key }),
		store.Text("lines", func(s *summary) *string { return &s.Lines }).Bulky(),
	).AddedBy(3)
}

// spell returns the lines of a summary. It sorts the sums, so that equal figures always give the same text.
func (k *summaryKind) spell(sums []*sum) string {
	slices.SortFunc(sums, byGroup)
	var lines []byte
	for _, s := range sums {
		lines = fmt.Appendln(lines, s.currency, s.Count, s.Revenue, s.Refunded, k.spellRest(s))
	}
	return string(lines)
}

// visit calls add with each line of a summary. The total is only valid during that call.
func (k *summaryKind) visit(s *summary, add func(*sales.Total)) error {
	total := new(sales.Total)
	for line := range strings.Lines(s.Lines) {
		if err := k.parse(strings.TrimSuffix(line, "\n"), total); err != nil {
			return fmt.Errorf("%w: reading the summary of %s in %s: %w", store.ErrBadData, k.subject, s.Key, err)
		}
		add(total)
	}
	return nil
}

func (k *summaryKind) parse(line string, into *sales.Total) error {
	currency, line, _ := strings.Cut(line, " ")
	digits, line, _ := strings.Cut(line, " ")
	count, countErr := strconv.ParseInt(digits, 10, 64)
	into.Currency, into.Count = currency, count
	rest, sumsErr := cutSums(line, &into.Revenue, &into.Refunded)
	return cmp.Or(countErr, sumsErr, k.parseRest(rest, into))
}

// cutSums reads the first words of a text into the sums, and returns the rest of the text.
func cutSums(text string, sums ...*money.Sum) (rest string, _ error) {
	for _, sum := range sums {
		var word string
		word, text, _ = strings.Cut(text, " ")
		if err := sum.UnmarshalJSON([]byte(word)); err != nil {
			return "", err
		}
	}
	return text, nil
}
