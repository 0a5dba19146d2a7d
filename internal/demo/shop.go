// Package demo owns the sample shop: its catalogue, its providers and its customers' stories.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"ordersaga/internal/app"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/simulated"
)

const (
	usualAddress = "127.0.0.1:6080"
	anyAddress   = "127.0.0.1:0"
	// orderTimeout is short enough to watch an order run into it.
	orderTimeout = 3 * time.Second
	latency      = 15 * time.Millisecond
)

// Shop is a running process on throwaway data.
type Shop struct {
	*app.App
	data string
}

// Open starts a shop. With no address it takes the usual one, or any if that is taken.
func Open(ctx context.Context, listen string, flow message.Flow, log *slog.Logger) (*Shop, error) {
	if listen == "" {
		listen = anyAddress
		if probe, err := new(net.ListenConfig).Listen(ctx, "tcp", usualAddress); err == nil && probe.Close() == nil {
			listen = usualAddress
		}
	}
	config, err := app.ParseFlags()
	if err != nil {
		return nil, err
	}
	if config.Data, err = os.MkdirTemp("", "ordersaga-demo-"); err != nil {
		return nil, fmt.Errorf("making a folder for the demo: %w", err)
	}
	config.Listen, config.Flow, config.OrderTimeout = listen, flow, orderTimeout
	config.Overrides = app.Overrides{Payment: provider{}, Shipping: provider{}, Steps: provider{}}
	if flow == message.Orchestration {
		config.Step = []string{"licence=http://licence.invalid", "approval=http://approval.invalid"} // The provider above takes their calls.
		config.Plan = []string{digitalPlan + "=payment,licence", onAccountPlan + "=inventory,approval,shipping"}
	}
	running, err := app.Start(ctx, config, log)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(config.Data))
	}
	return &Shop{App: running, data: config.Data}, nil
}

// Close stops the shop and deletes its data.
func (s *Shop) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.data)) }

// The shop's further plans.
const (
	digitalPlan   = "digital"
	onAccountPlan = "on-account"
)

// What makes the shop's providers misbehave.
const (
	declinedCard  = "card-declined"
	absentOwner   = "card-needs-3ds"
	remoteAddress = `"Rockall"`
	nextDoor      = `"Next door"`
)

// provider is the simulated one, but for a few cards and addresses.
type provider struct{}

func (provider) Call(ctx context.Context, request call.Request) call.Outcome {
	outcome := simulated.Provider{Latency: latency}.Call(ctx, request)
	card, address := request.Purchase.PaymentMethod, string(request.Purchase.ShippingAddress)
	switch operation := request.Operation; {
	case operation == call.Charge && card == declinedCard:
		return call.Outcome{Status: call.Refused, Detail: "insufficient funds"}
	case operation == call.Charge && card == absentOwner && request.Intent != call.Perform:
		return call.Outcome{Status: call.Abandoned}
	case operation == call.Charge && card == absentOwner:
		action := &message.Action{Type: "3d_secure"}
		return call.Outcome{Status: call.Pending, Checkpoint: request.Key, Detail: "waiting for 3-D Secure", Action: action}
	case operation == call.Do && request.Step == "approval":
		return call.Outcome{Status: call.Pending, Detail: "waiting for the credit controller"}
	case operation == call.Do:
		outcome.Data = document.Object(`{"key":"` + rand.Text() + `"}`)
	case operation == call.Book && address == remoteAddress:
		return call.Outcome{Status: call.Refused, Detail: "no deliveries to this address"}
	case operation == call.Cancel && address == nextDoor:
		return call.Outcome{Status: call.Refused, Detail: "the parcel is already on the van"}
	}
	return outcome
}
