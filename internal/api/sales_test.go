package api_test

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/service/sales"
	"ordersaga/test/rig/inprocess"
)

// Programs write the last second of the year 9999 for "no end". West of Greenwich, that is in the year 10000 of UTC.
func TestAReportMayBeginOrEndAtTheLastSecondOfTheYear9999(t *testing.T) {
	s := newServer(t)
	s.Buy(inprocess.Basket)
	for _, path := range []string{"/sales/revenue", "/sales/top-products", "/tax-report"} {
		for query, want := range map[string]string{
			"?from=2020-01-01&to=9999-12-31T23:59:59-05:00": "1", "?from=9999-12-31T23:59:59Z": "0",
		} {
			a := s.send("GET "+path+query, "")
			s.Equal(path+query, []int{a.status, len(decode[struct{ Items []any }](a).Items)}, "[200 "+want+"]")
		}
	}
}

func TestAReportOfRevenueIsWrittenAsEncodingJSONWouldWriteIt(t *testing.T) {
	s := newServer(t)
	zone, err := time.LoadLocation("Asia/Kolkata")
	s.Must(err)
	compare := func(rows int) {
		for interval, query := range map[sales.Interval]string{"": "", sales.Hour: "&interval=hour"} {
			items, err := s.Sales.Revenue(s.Context(), sales.Scope{Zone: zone}, interval)
			s.Must(err)
			want, err := json.Marshal(api.List[sales.Revenue]{Items: items})
			s.Must(err)
			s.Equal("the rows", len(items), strconv.Itoa(rows))
			s.Equal("the body", s.send("GET /sales/revenue?timezone=Asia/Kolkata"+query, "").body, string(want)+"\n")
		}
	}
	compare(0)
	s.Report(s.Buy(inprocess.TaxedBasket), aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}})
	s.Buy(inprocess.BasketWith(`"currency":"JPY"`))
	compare(2)
}
