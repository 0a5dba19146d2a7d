package api_test

import (
	"testing"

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
