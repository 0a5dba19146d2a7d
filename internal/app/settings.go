package app

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"ordersaga/internal/domain/fraud"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/engine"
	"ordersaga/internal/provider/httpprovider"
	"ordersaga/internal/provider/outbound"
	"ordersaga/internal/provider/simulated"
	"ordersaga/internal/provider/stripe"
	"ordersaga/internal/provider/webhook"
	"ordersaga/internal/service"
	"ordersaga/internal/service/orders"
	"ordersaga/internal/service/step"
)

const (
	simulatedProvider = step.Simulated
	stripeProvider    = "stripe"

	// providerBackoff is the longest wait between calls to a payment provider or a carrier.
	providerBackoff = time.Minute
	// countSlots makes it unlikely that two instances share a row of the order counts.
	countSlots = 64
)

func (a *App) settings() (service.Settings, error) {
	p := a.plan
	settings := service.Settings{
		Orders: orders.Config{
			Flow: p.Flow, Plan: p.steps, Timeout: p.OrderTimeout, MaxOpen: p.MaxOpenOrders, Finished: a.telemetry.Finished,
			// Ids that rise with time keep every service's writes at the end of its tables.
			NewID: func() string { return uuid.Must(uuid.NewV7()).String() },
			Slot:  strconv.Itoa(rand.IntN(countSlots)),
		},
		InventoryFailureRate: p.InventoryFailureRate,
		Fraud:                fraud.Rule{MaxOrders: p.FraudMaxOrders, Window: p.FraudWindow},
		Calls:                engine.CallLimits{Timeout: p.ProviderTimeout, Workers: p.WorkerPoolSize, StallAfter: p.StallAfter, LongestBackoff: providerBackoff},
	}
	var problems [3]error
	settings.Payment.Kind, settings.Shipping.Kind = providerKind(p.PaymentProvider), providerKind(p.ShippingProvider)
	settings.Payment.Provider, problems[0] = a.paymentProvider()
	settings.Shipping.Provider, problems[1] = a.shippingProvider()
	settings.Notification, problems[2] = a.recipient()
	return settings, errors.Join(problems[:]...)
}

func providerKind(flag string) string {
	if flag == simulatedProvider || flag == stripeProvider {
		return flag
	}
	return "http"
}

// transport keeps a connection for each worker.
func (a *App) transport() http.RoundTripper {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: a.plan.WorkerPoolSize, IdleConnTimeout: time.Minute,
	}
	a.onClose(func() error { transport.CloseIdleConnections(); return nil })
	return a.telemetry.Transport(transport)
}

func (a *App) paymentProvider() (engine.Provider, error) {
	switch p := a.plan; {
	case p.Overrides.Payment != nil:
		return p.Overrides.Payment, nil
	case p.PaymentProvider == stripeProvider:
		provider, err := stripe.New(stripe.Config{SecretKey: p.StripeSecretKey, WebhookSecret: p.StripeWebhookSecret, BaseURL: p.StripeURL, Transport: a.transport()})
		if err != nil {
			return nil, fmt.Errorf("--payment-provider stripe (see --stripe-secret-key and --stripe-webhook-secret): %w", err)
		}
		a.stripe = provider
		return provider, nil
	case p.PaymentProvider != simulatedProvider:
		return a.httpProvider("--payment-provider is simulated, stripe or a URL", p.PaymentProvider)
	case p.PaymentLimit == "":
		return simulated.Provider{FailureRate: p.PaymentFailureRate, Latency: p.SimulatedLatency}, nil
	default:
		limit, err := money.Parse(p.PaymentLimit)
		if err != nil {
			return nil, fmt.Errorf("--payment-limit %w", err)
		}
		return simulated.Provider{FailureRate: p.PaymentFailureRate, Latency: p.SimulatedLatency, Limit: &limit}, nil
	}
}

func (a *App) shippingProvider() (engine.Provider, error) {
	switch p := a.plan; {
	case p.Overrides.Shipping != nil:
		return p.Overrides.Shipping, nil
	case p.ShippingProvider != simulatedProvider:
		return a.httpProvider("--shipping-provider is simulated or a URL", p.ShippingProvider)
	default:
		return simulated.Provider{FailureRate: p.ShippingFailureRate, Latency: p.SimulatedLatency}, nil
	}
}

func (a *App) httpProvider(usage, url string) (engine.Provider, error) {
	provider, err := httpprovider.New(httpprovider.Config{URL: url, SigningSecret: a.plan.SigningSecret, Transport: a.transport()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", usage, err)
	}
	return provider, nil
}

func (a *App) recipient() (engine.Provider, error) {
	if a.plan.WebhookURL == "" {
		return simulated.Recipient{Log: a.log.With("service", "notification")}, nil
	}
	provider, err := webhook.New(outbound.Config{URL: a.plan.WebhookURL, SigningSecret: a.plan.SigningSecret, Transport: a.transport()})
	if err != nil {
		return nil, fmt.Errorf("--webhook-url: %w", err)
	}
	return provider, nil
}
