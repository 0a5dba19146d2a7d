package tuple_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// BenchmarkParse shows that the time for a line does not grow with the number of lines.
func BenchmarkParse(b *testing.B) {
	line := purchase.Line{SKU: "A", Quantity: 1, UnitPrice: money.Decimal{Units: 250, Scale: 2}, Name: strings.Repeat("n", 200), Tax: "0.50"}
	for _, lines := range []int{2, purchase.MaxLines} {
		text := write(b, stored{Purchase: &purchase.Purchase{Draft: purchase.Draft{Items: slices.Repeat([]purchase.Line{line}, lines)}}})
		b.Run(fmt.Sprint("lines=", lines), func(b *testing.B) {
			for b.Loop() {
				if _, err := parse(text); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*lines), "ns/line")
		})
	}
}
