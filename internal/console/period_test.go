package console

import (
	"testing"
	"time"

	"ordersaga/internal/domain/money"
	"ordersaga/internal/service/sales"
)

func TestAChartHasOneBarForEachIntervalHoweverTheClocksChange(t *testing.T) {
	for _, c := range [][3]string{
		{"Europe/London", "2026-10-25", "2026-10-25"}, {"Europe/London", "2026-03-01", "2026-03-31"}, {"Asia/Kolkata", "2025-01-15", "2026-12-31"},
		{"Australia/Lord_Howe", "2026-04-05", "2026-04-05"}, {"Australia/Lord_Howe", "2026-10-04", "2026-10-04"},
		{"America/Havana", "2026-03-01", "2026-03-15"}, {"Pacific/Apia", "2011-12-25", "2012-01-05"},
	} {
		zone, err := time.LoadLocation(c[0])
		var p period
		if err != nil || p.set(c[1], c[2], zone) != nil {
			t.Fatal(c, err)
		}
		var parts []sales.Revenue
		for at := p.from; at.Before(p.to); at = at.Add(15 * time.Minute) {
			if start := p.bars().interval.Start(at); len(parts) == 0 || !parts[len(parts)-1].Start.Equal(start) {
				parts = append(parts, sales.Revenue{Start: start, Currency: "GBP", Revenue: money.SumOf(money.Decimal{Units: 1})})
			}
		}
		if bars := p.chart("GBP", parts).Bars; len(bars) != len(parts) {
			t.Errorf("%v has %d bars for %d intervals", c, len(bars), len(parts))
		}
	}
}
