package load

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/client"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
)

// Report is what a run measured.
type Report struct {
	Accepted  int `json:"accepted"`
	Completed int `json:"completed"`
	// Retries counts the requests that were sent again after a 503 or no answer.
	Retries   int                    `json:"retries"`
	Fulfilled int                    `json:"fulfilled"`
	Cancelled map[message.Reason]int `json:"cancelled"`
	// Seconds runs from the first request to the end of the last order.
	Seconds            float64 `json:"seconds"`
	AcceptedPerSecond  float64 `json:"acceptedPerSecond"`
	CompletedPerSecond float64 `json:"completedPerSecond"`
	// Both latencies count from when an order was due to be sent.
	ToAcceptance Latency `json:"toAcceptance"`
	ToCompletion Latency `json:"toCompletion"`
}

// Latency is percentiles, in milliseconds.
type Latency struct {
	P50 float64 `json:"p50Ms"`
	P99 float64 `json:"p99Ms"`
}

func latency(times []time.Duration) Latency {
	if len(times) == 0 {
		return Latency{}
	}
	slices.Sort(times)
	at := func(percent int) float64 { return float64(times[(len(times)*percent+99)/100-1].Microseconds()) / 1000 }
	return Latency{P50: at(50), P99: at(99)}
}

// report reads the run's orders back, after the run so that the reading does not slow it.
func (r *run) report(ctx context.Context, intake time.Duration) (*Report, error) {
	report := &Report{Accepted: len(r.sent), Retries: r.retries, Cancelled: map[message.Reason]int{}}
	var accepted, completed []time.Duration
	var last time.Time
	for o, err := range client.All(func(paging api.Paging) (api.List[api.Order], error) {
		return r.server.Orders(ctx, orders.Filter{}, paging)
	}) {
		if err != nil {
			return nil, err
		}
		s, ours := r.sent[o.OrderID]
		if ours {
			accepted = append(accepted, s.accepted)
		}
		if ours && o.Status.Final() {
			// The server's clock gives only a length of time, so it need not agree with this one. The order
			// was placed before its answer came, which makes this an upper bound.
			took := s.accepted + o.FinishedAt.Sub(o.PlacedAt)
			if completed = append(completed, took); s.due.Add(took).After(last) {
				last = s.due.Add(took)
			}
			if o.Status == order.Fulfilled {
				report.Fulfilled++
			} else {
				report.Cancelled[o.Reason]++
			}
		}
		if len(accepted) == len(r.sent) {
			break
		}
	}
	if lost := len(r.sent) - len(accepted); lost > 0 {
		return nil, fmt.Errorf("%d orders got a 202 but are not in the server's list", lost)
	}
	report.Completed, report.Seconds = len(completed), max(intake, last.Sub(r.began)).Seconds()
	report.AcceptedPerSecond, report.CompletedPerSecond = float64(report.Accepted)/intake.Seconds(), float64(report.Completed)/report.Seconds
	report.ToAcceptance, report.ToCompletion = latency(accepted), latency(completed)
	return report, nil
}
