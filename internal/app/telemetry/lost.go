package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/service"
)

func newLostRecords(factory promauto.Factory) *prometheus.CounterVec {
	return factory.NewCounterVec(prometheus.CounterOpts{
		Name: "ordersaga_records_lost_total", Help: "Records that Kafka deleted before the service had read them.",
	}, []string{"service", "topic"})
}

// Lost counts records that Kafka deleted before a service had read them.
func (t *Telemetry) Lost(service string, topic message.Topic, records int64) {
	t.lost.WithLabelValues(service, string(topic)).Add(float64(records))
}

// exposeLost starts each series at zero. Otherwise a series would appear with its first loss already counted,
// and an alert on increase() would miss it.
func (t *Telemetry) exposeLost(set *service.Set) {
	for _, e := range set.Engines {
		for _, topic := range e.Subscription().Topics {
			t.Lost(e.Name(), topic, 0)
		}
	}
}
