package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/providertest"
	"ordersaga/test/rig"
)

func TestMetricsTellTheStateAndCoverEveryAlert(t *testing.T) {
	s := alone(t)
	s.Start()
	s.Stock("A", 5)
	s.Provider.Always(call.Cancel, providertest.Refuse)
	id := s.Ends(s.Buy(rig.Basket("bob", "A")), "FULFILLED").OrderID
	s.Regret(id)
	s.Flagged(id, "carrier")
	metrics := s.HTTP("GET", "/metrics", "").Body
	for _, line := range []string{
		`ordersaga_orders_finished_total{reason="",status="FULFILLED"} 1`, `ordersaga_order_completion_seconds_count 1`,
		`ordersaga_provider_calls_total{operation="cancel",result="refused",service="shipping"} 1`,
		`ordersaga_orders_needing_attention 1`, `ordersaga_oldest_open_order_age_seconds 0`, `ordersaga_service_up{service="audit"} 1`,
	} {
		s.Equal(line, strings.Contains(metrics, line+"\n"), "true")
	}
	rules, err := os.ReadFile("../../deploy/alerts.yml")
	s.Must(err)
	runbook, err := os.ReadFile("../../docs/operate/runbook.md")
	s.Must(err)
	for _, name := range regexp.MustCompile(`ordersaga_\w+`).FindAllString(string(rules), -1) {
		s.Equal(name+" is served", strings.Contains(metrics, "\n"+name), "true")
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(string(rules), -1) {
		s.Equal(alert[1]+" is in the runbook", strings.Contains(string(runbook), "## "+alert[1]+"\n"), "true")
	}
}

func TestOneTraceFollowsAnOrderFromItsRequestToItsProviders(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	rig.Each(t, func(s *rig.Shop) {
		var spans sync.Map
		otlp := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var export collector.ExportTraceServiceRequest
			if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &export) != nil {
				return
			}
			for _, resource := range export.GetResourceSpans() {
				for _, span := range resource.GetScopeSpans()[0].GetSpans() {
					spans.Store(hex.EncodeToString(span.GetTraceId())+" "+span.GetName(), true)
				}
			}
		}))
		defer otlp.Close()
		s.Use(s.Launch([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + otlp.URL, "OTEL_BSP_SCHEDULE_DELAY=20"}).Ready())
		s.Stock("A", 5)
		id := strings.TrimPrefix(s.HTTP("POST", "/orders", anOrder, "traceparent", "00-"+trace+"-00f067aa0ba902b7-01").Header.Get("Location"), "/orders/")
		s.Settled()
		for _, name := range []string{"POST /orders", "orders: place an order", "payment: charge", "shipping: book", "audit: StockReserved", "notification: order.fulfilled"} {
			s.Until("the span "+name, func() any { _, found := spans.Load(trace + " " + name); return found }, "true")
		}
		s.Equal("the provider got the trace", strings.Contains(s.Provider.Calls(id, call.Book)[0].Header.Get("Traceparent"), trace), "true")
	}, rig.Embedded, rig.Servers)
}
