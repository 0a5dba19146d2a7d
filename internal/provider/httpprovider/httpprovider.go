// Package httpprovider speaks the provider protocol to a payment provider or a carrier.
package httpprovider

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/provider/outbound"
)

// Config says where the provider is.
type Config = outbound.Config

// Provider implements engine.Provider.
type Provider struct{ endpoint *outbound.Endpoint }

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
	bought := request.Purchase
	reply := outbound.Post(ctx, p.endpoint, string(request.Operation), request.Key, body{
		OrderID: request.OrderID, Draft: bought.Draft, Amount: bought.Total, PlacedAt: bought.PlacedAt,
		Reference: request.Reference, OrderReference: bought.Reference,
	})
	var said answer
	if reply.Err == nil && reply.Status == http.StatusOK && json.Unmarshal(reply.Body, &said) == nil {
		switch said.Status {
		case "ok":
			return call.Outcome{Status: call.Done, Reference: said.Reference}
		case "refused":
			return call.Outcome{Status: call.Refused, Detail: said.Reason}
		}
	}
	return reply.Unknown()
}
