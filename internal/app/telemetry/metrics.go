// Package telemetry owns the process's Prometheus metrics and OpenTelemetry traces.
package telemetry

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service"
)

// Telemetry implements engine.Observer.
type Telemetry struct {
	*Tracer
	registry     *prometheus.Registry
	outcomes     *prometheus.CounterVec
	completion   prometheus.Histogram
	calls        *prometheus.CounterVec
	callDuration *prometheus.HistogramVec
	lost         *prometheus.CounterVec
}

// New returns telemetry with a registry of its own.
func New(tracer *Tracer) *Telemetry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	buckets := []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900}
	t := &Telemetry{
		Tracer: tracer, registry: registry, lost: newLostRecords(factory),
		outcomes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "ordersaga_orders_finished_total", Help: "Times that an order was fulfilled or cancelled in this process.",
		}, []string{"status", "reason"}),
		completion: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "ordersaga_order_completion_seconds", Buckets: buckets,
			Help: "Time from an order's acceptance until it is first fulfilled or cancelled.",
		}),
		calls: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "ordersaga_provider_calls_total", Help: "Calls to providers and the webhook, by how they ended.",
		}, []string{"service", "operation", "result"}),
		callDuration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ordersaga_provider_call_seconds", Help: "Time that calls to providers and the webhook took.", Buckets: buckets,
		}, []string{"service"}),
	}
	t.outcomes.WithLabelValues(string(order.Fulfilled), "")
	return t
}

// Finished counts an order that has become final.
func (t *Telemetry) Finished(o *order.Order) {
	t.outcomes.WithLabelValues(string(o.Status), string(o.Reason)).Inc()
	if o.FinishedAt.Equal(o.FirstFinishedAt()) {
		t.completion.Observe(o.FinishedAt.Sub(o.PlacedAt).Seconds())
	}
}

// Call implements engine.Observer.
func (t *Telemetry) Call(ctx context.Context, parent, service string, request call.Request) (context.Context, func(call.Outcome)) {
	began := time.Now()
	ctx, end := t.call(ctx, parent, service, request)
	return ctx, func(outcome call.Outcome) {
		end(outcome)
		t.calls.WithLabelValues(service, string(request.Operation), string(outcome.Status)).Inc()
		t.callDuration.WithLabelValues(service).Observe(time.Since(began).Seconds())
	}
}

// Handler serves the metrics, among them the state of the set's services at each scrape.
func (t *Telemetry) Handler(set *service.Set) http.Handler {
	t.registry.MustRegister(stateCollector{set})
	t.exposeLost(set)
	t.exposeUnusableNotices(set)
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{})
}
