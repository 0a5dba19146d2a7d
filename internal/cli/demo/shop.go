// Package demo owns the sample shop: its catalogue, its providers and its customers' stories.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"ordersaga/internal/app"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/service/orders"
)

const (
	usualAddress = "127.0.0.1:6080"
	anyAddress   = "127.0.0.1:0"
	// orderTimeout is short enough to watch an order run into it.
	orderTimeout   = 3 * time.Second
	reconcileEvery = time.Minute
	latency        = 15 * time.Millisecond
)

// Shop is a running process on throwaway data.
type Shop struct {
	*app.App
	data string
}

// Open starts a shop. With no address it takes the usual one, or any if that is taken.
func Open(ctx context.Context, listen string, flow message.Flow, capture string, log *slog.Logger) (*Shop, error) {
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
	config.Dispatch, config.Capture, config.ReconcileEvery = string(purchase.OnReport), capture, new(reconcileEvery)
	config.FraudAction = "cancel" // So that the demo shows a burst being turned back.
	outside := new(provider)
	config.Overrides = app.Overrides{Payment: outside, Shipping: outside, Steps: outside, Demo: true}
	if flow == message.Orchestration {
		// The provider above takes their calls.
		config.Step = []string{"licence=http://licence.invalid", "approval=http://approval.invalid"}
		config.Plan = []string{digitalPlan + "=payment,licence", onAccountPlan + "=inventory,approval,shipping"}
	}
	running, err := app.Start(ctx, config, log)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(config.Data))
	}
	shop := &Shop{App: running, data: config.Data}
	if err := parkMalformedOrders(ctx, shop.Services.Engine(orders.Schema.Service)); err != nil {
		return nil, errors.Join(err, shop.Close())
	}
	return shop, nil
}

// Close stops the shop and deletes its data.
func (s *Shop) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.data)) }

// The shop's further plans.
const (
	digitalPlan   = "digital"
	onAccountPlan = "on-account"
)

// approvalStep is the step at which an order on account waits for a person.
const approvalStep = "approval"
