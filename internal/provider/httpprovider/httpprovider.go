// Package httpprovider speaks the provider protocol to a payment provider or a carrier.
package httpprovider

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/outbound"
)

// Config says where the provider is.
type Config = outbound.Config

// Provider implements engine.Provider.
type Provider struct {
	endpoint *outbound.Endpoint
	declared declaration
	// answering says that the latest call got a clear answer.
	answering atomic.Bool
}

// New checks the configuration. It makes no call.
func New(config Config) (*Provider, error) {
	endpoint, err := outbound.New(config)
	return &Provider{endpoint: endpoint}, err
}

// body is made only of what never changes, so every attempt sends the same bytes.
type body struct {
	OrderID string `json:"orderId"`
	purchase.Draft
	Amount   money.Decimal `json:"amount"`
	PlacedAt time.Time     `json:"placedAt"`
	// Reference is the action's, on an undo. It hides the shop's own, which is OrderReference.
	Reference      string `json:"reference,omitempty"`
	OrderReference string `json:"orderReference,omitempty"`
}

type answer struct {
	Status    string `json:"status"`
	Reference string `json:"reference"`
	Reason    string `json:"reason"`
}

// Call implements engine.Provider.
func (p *Provider) Call(ctx context.Context, request call.Request) call.Outcome {
	if request.Intent == call.Perform {
		return p.post(ctx, string(request.Operation), request)
	}
	capabilities, unclear := p.capabilities(ctx)
	if unclear != nil {
		return *unclear
	}
	cannot := call.Outcome{Status: call.Unsupported, Local: true, Detail: "the provider does not support " + string(request.Intent)}
	if request.Intent != call.Recheck && slices.Contains(capabilities, Void) {
		outcome := p.post(ctx, string(Void), request)
		if outcome.Status != call.Refused {
			return outcome
		}
		// That may mean that the call was refused, or that it is too late to void it.
		cannot.Detail = "the provider refused to void it: " + outcome.Detail
	}
	if request.Intent == call.Abandon {
		return p.post(ctx, string(request.Operation), request)
	}
	return cannot
}

func (p *Provider) post(ctx context.Context, path string, request call.Request) call.Outcome {
	bought := request.Purchase
	reply := outbound.Post(ctx, p.endpoint, path, request.Key, body{
		OrderID: request.OrderID, Draft: bought.Draft, Amount: bought.Total, PlacedAt: bought.PlacedAt,
		Reference: request.Reference, OrderReference: bought.Reference,
	})
	outcome := read(reply, path == string(Void))
	p.answering.Store(outcome.Status != call.Unknown)
	return outcome
}

func read(reply outbound.Reply, ofVoid bool) call.Outcome {
	var said answer
	if reply.Err == nil && reply.Status == http.StatusOK && json.Unmarshal(reply.Body, &said) == nil {
		switch {
		case said.Status == "ok":
			return call.Outcome{Status: call.Done, Reference: said.Reference}
		case said.Status == "refused":
			return call.Outcome{Status: call.Refused, Detail: said.Reason}
		case said.Status == "voided" && ofVoid:
			return call.Outcome{Status: call.Abandoned, Detail: "the provider voided it"}
		}
	}
	return reply.Unknown()
}
