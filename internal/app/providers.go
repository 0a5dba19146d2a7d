package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/reconcile"
	"ordersaga/internal/provider/httpprovider"
	"ordersaga/internal/provider/outbound"
	"ordersaga/internal/provider/simulated"
	"ordersaga/internal/provider/stripe"
	"ordersaga/internal/provider/webhook"
	"ordersaga/internal/service/notification"
	"ordersaga/internal/service/payment"
	"ordersaga/internal/service/shipping"
)

const stripeProvider = "stripe"

// providerChoice is the flag that chooses a service's provider.
type providerChoice struct {
	flag string
	// value is empty if the flag is not given, and fallback then applies.
	value, fallback string
}

// provider returns the zero providerChoice for a service that calls none.
func (p *setup) provider(service string) providerChoice {
	return map[string]providerChoice{
		payment.Schema.Service:      {"--payment-provider", p.PaymentProvider, deployment.Simulated},
		shipping.Schema.Service:     {"--shipping-provider", p.ShippingProvider, deployment.Simulated},
		notification.Schema.Service: {"--webhook-url", p.WebhookURL, deployment.NoWebhook},
	}[service]
}

// kind leaves out what may change while the provider stays the same, such as its URL.
func (c providerChoice) kind() string {
	switch {
	case c.value == "" || c.value == c.fallback, c.value == deployment.Discard && c.fallback == deployment.NoWebhook:
		return c.fallback
	case c.value == stripeProvider && c.flag == "--payment-provider":
		return stripeProvider
	case c.value == deployment.Manual && c.flag == "--shipping-provider":
		return deployment.Manual
	}
	return deployment.HTTP
}

func (p *setup) paymentKind() string  { return p.provider(payment.Schema.Service).kind() }
func (p *setup) shippingKind() string { return p.provider(shipping.Schema.Service).kind() }
func (p *setup) webhookKind() string  { return p.provider(notification.Schema.Service).kind() }

func (p *setup) hasRealProviders() bool {
	callsSteps := len(p.Step) > 0 && p.Overrides.Steps == nil
	return callsSteps || slices.ContainsFunc([]string{p.paymentKind(), p.shippingKind(), p.webhookKind()}, deployment.Real)
}

func (p *setup) checkProviders() error {
	hasStripeKeys := p.StripeSecretKey != "" || p.StripeWebhookSecret != ""
	if hasStripeKeys && p.PaymentProvider == "" && p.runs(payment.Schema.Service) {
		return errors.New("the keys for Stripe are set, but --payment-provider is not; say --payment-provider stripe, or simulated")
	}
	asksToCompare := p.ReconcileEvery != nil && *p.ReconcileEvery > 0
	if asksToCompare && p.runs(payment.Schema.Service) && p.paymentKind() == deployment.Simulated && p.Overrides.Payment == nil {
		return errors.New("--reconcile-every needs --payment-provider stripe or a URL: the simulated provider keeps no records")
	}
	if p.Dispatch == dispatchOnBooking && p.shippingKind() == deployment.Manual {
		return errors.New("--shipping-provider manual books nothing, so it cannot go with --dispatch booked")
	}
	return nil
}

const dispatchOnBooking = "booked"

func (p *setup) dispatchMode() purchase.DispatchMode {
	if p.Dispatch == string(purchase.OnReport) || p.shippingKind() == deployment.Manual {
		return purchase.OnReport
	}
	return purchase.OnBooking
}

func (p *setup) captureMode() purchase.CaptureMode {
	if p.Capture == string(purchase.OnDispatch) {
		return purchase.OnDispatch
	}
	return purchase.Immediately
}

// statementOf returns nil for a provider that keeps no records.
func statementOf(provider engine.Provider) reconcile.Statement {
	if keeper, has := provider.(interface {
		Statement(context.Context, time.Time) iter.Seq2[call.Movement, error]
	}); has {
		return keeper.Statement
	}
	return nil
}

// paymentRate is the most calls a second to the payment provider, or 0 for no limit.
func (p *setup) paymentRate() float64 {
	switch {
	case p.PaymentRate != nil:
		return *p.PaymentRate
	case p.paymentKind() == stripeProvider:
		return stripe.CallRate(p.StripeSecretKey)
	}
	return 0
}

// transport keeps a connection for each worker.
func (a *App) transport() http.RoundTripper {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: a.setup.WorkerPoolSize, IdleConnTimeout: time.Minute,
	}
	a.onClose(func() error { transport.CloseIdleConnections(); return nil })
	return a.telemetry.Transport(transport)
}

// endpoint configures calls to a URL. A secret of the endpoint's own takes the place of --signing-secret.
func (a *App) endpoint(url, ownSecret string) outbound.Config {
	return outbound.Config{URL: url, SigningSecret: cmp.Or(ownSecret, a.setup.SigningSecret), Transport: a.transport()}
}

func (a *App) paymentProvider() (engine.Provider, error) {
	switch p := a.setup; {
	case p.Overrides.Payment != nil:
		return p.Overrides.Payment, nil
	case p.paymentKind() == stripeProvider:
		provider, err := stripe.New(stripe.Config{
			SecretKey: p.StripeSecretKey, WebhookSecret: p.StripeWebhookSecret, BaseURL: p.StripeURL, Transport: a.transport(),
		})
		if err != nil {
			return nil, fmt.Errorf("--payment-provider stripe (see --stripe-secret-key and --stripe-webhook-secret): %w", err)
		}
		a.stripe = provider
		return provider, nil
	case p.paymentKind() == deployment.HTTP:
		return newHTTPProvider("--payment-provider is simulated, stripe or a URL", a.endpoint(p.PaymentProvider, p.PaymentSigningSecret))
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
	switch p := a.setup; {
	case p.Overrides.Shipping != nil:
		return p.Overrides.Shipping, nil
	case p.shippingKind() == deployment.Manual:
		return shipping.Manual{}, nil
	case p.shippingKind() == deployment.HTTP:
		return newHTTPProvider("--shipping-provider is simulated, manual or a URL", a.endpoint(p.ShippingProvider, p.ShippingSigningSecret))
	default:
		return simulated.Provider{FailureRate: p.ShippingFailureRate, Latency: p.SimulatedLatency}, nil
	}
}

func newHTTPProvider(usage string, config outbound.Config) (engine.Provider, error) {
	provider, err := httpprovider.New(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", usage, err)
	}
	return provider, nil
}

func (a *App) recipient() (engine.Provider, error) {
	if a.setup.webhookKind() == deployment.NoWebhook {
		return simulated.Recipient{Log: a.log.With("service", "notification")}, nil
	}
	provider, err := webhook.New(a.endpoint(a.setup.WebhookURL, a.setup.WebhookSigningSecret))
	if err != nil {
		return nil, fmt.Errorf("--webhook-url is none, discard or a URL: %w", err)
	}
	return provider, nil
}

// compareWithProvider prepares the comparison, and schedules it if the process is to.
func (a *App) compareWithProvider(statement reconcile.Statement) {
	a.comparison = reconcile.Provider{Payments: a.Services.Payment, Statement: statement, Now: a.Services.Now, Settle: reconcile.SettleTime}
	schedule := reconcile.DefaultSchedule(a.comparison, a.log)
	if every := a.setup.ReconcileEvery; every != nil {
		schedule = reconcile.Schedule{Provider: a.comparison, Every: *every, Log: a.log}
	}
	if schedule.Every > 0 && statement != nil && a.Services.Payment != nil {
		a.Services.Engine(payment.Schema.Service).Every(min(schedule.Every/4, time.Minute), "comparing with the provider", schedule.RunIfDue)
	}
}
