package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"ordersaga/internal/service"
)

func (t *Telemetry) exposeUnusableNotices(set *service.Set) {
	if set.Payment == nil {
		return
	}
	t.registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "ordersaga_provider_events_unusable_total", Help: "Signed webhooks of the payment provider that this process could not use.",
	}, func() float64 { return float64(set.Payment.UnusableNotices()) }))
}
