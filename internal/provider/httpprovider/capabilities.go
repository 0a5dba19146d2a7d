package httpprovider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/provider/outbound"
)

// Capability is a call beyond the basic protocol. A provider gets it only if it has asked for it: one
// that predates the call may answer ok to any path.
type Capability string

// Void calls off an operation whose outcome is unknown.
const Void Capability = "void"

// declarationLife is how soon a provider's new capabilities are noticed.
const declarationLife = 10 * time.Second

// declarationPatience is how long a provider that has never declared anything may fail GET /capabilities
// before it is taken to have none. Some that predate the question fail on any GET.
const declarationPatience = time.Minute

// declaration is a provider's last clear answer to GET /capabilities.
type declaration struct {
	mu       sync.Mutex
	supports []Capability
	// failingSince is zero unless the question has reached the provider and failed since readAt.
	readAt, failingSince time.Time
}

// capabilities returns what the provider supports, or else the outcome of a question that got no clear answer.
func (p *Provider) capabilities(ctx context.Context) ([]Capability, *call.Outcome) {
	d := &p.declared
	d.mu.Lock()
	supports, fresh := d.supports, time.Since(d.readAt) < declarationLife
	d.mu.Unlock()
	if fresh {
		return supports, nil
	}
	reply := p.endpoint.Get(ctx, "capabilities")
	d.mu.Lock()
	defer d.mu.Unlock()
	if !conclusive(reply) {
		unclear := reply.Unknown()
		if unclear.Unsent || unclear.Throttled || d.supports != nil {
			return nil, &unclear
		}
		d.failingSince = cmp.Or(d.failingSince, time.Now())
		if p.answering.Load() || time.Since(d.failingSince) >= declarationPatience {
			return nil, nil
		}
		return nil, &unclear
	}
	var declared struct {
		Supports []Capability `json:"supports"`
	}
	if reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &declared) != nil {
		declared.Supports = nil
	}
	d.supports, d.readAt, d.failingSince = declared.Supports, time.Now(), time.Time{}
	return d.supports, nil
}

// conclusive tells an answer from an outage.
func conclusive(reply outbound.Reply) bool {
	status := reply.Status
	passing := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	return reply.Err == nil && (!passing || status == http.StatusNotImplemented)
}
