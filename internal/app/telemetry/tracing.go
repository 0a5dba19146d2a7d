package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/process/version"
)

const traceparent = "traceparent"

var w3c propagation.TraceContext

// Tracer makes spans. A nil Tracer is tracing turned off: it makes none, and wraps nothing.
type Tracer struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// NewTracer reads the standard OTEL_* variables. It returns nil unless they ask for OTLP.
func NewTracer(ctx context.Context) (*Tracer, error) {
	if wanted, err := wantsOTLP(); !wanted {
		return nil, err
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("setting up tracing: %w", err)
	}
	process, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "ordersaga"), attribute.String("service.version", version.String()),
	), resource.WithFromEnv())
	// An entry of OTEL_RESOURCE_ATTRIBUTES without a value, such as a trailing comma leaves, is left out.
	if err != nil && !errors.Is(err, resource.ErrPartialResource) {
		return nil, fmt.Errorf("setting up tracing: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(process))
	return &Tracer{provider: provider, tracer: provider.Tracer("ordersaga")}, nil
}

// setting reads a variable in lower case, because OpenTelemetry's enumerated values are case-insensitive.
func setting(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }

// wantsOTLP reports whether the variables ask for traces, and refuses a way of sending them that is not built in.
func wantsOTLP() (bool, error) {
	exporters := strings.Fields(strings.ReplaceAll(setting("OTEL_TRACES_EXPORTER"), ",", " "))
	hasEndpoint := setting("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
	protocol := cmp.Or(setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), setting("OTEL_EXPORTER_OTLP_PROTOCOL"))
	turnedOff := setting("OTEL_SDK_DISABLED") == "true" || slices.Contains(exporters, "none")
	configured := len(exporters) > 0 || hasEndpoint
	switch {
	case turnedOff || !configured:
		return false, nil
	case slices.ContainsFunc(exporters, func(name string) bool { return name != "otlp" }):
		return false, errors.New("traces are sent by OTLP only: set OTEL_TRACES_EXPORTER to otlp or none")
	case protocol == "grpc":
		return false, errors.New("traces are sent over HTTP only: set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf")
	}
	return true, nil
}

// Close flushes the spans that are still buffered.
func (t *Tracer) Close(ctx context.Context) error {
	if t == nil {
		return nil
	}
	return t.provider.Shutdown(ctx)
}

// Trace implements engine.Observer.
func (t *Tracer) Trace(ctx context.Context) string {
	if t == nil {
		return ""
	}
	carrier := propagation.MapCarrier{}
	w3c.Inject(ctx, carrier)
	return carrier[traceparent]
}

func (t *Tracer) start(
	ctx context.Context, parent, service, name string, kind trace.SpanKind, orderID string,
) (context.Context, trace.Span) {
	ctx = w3c.Extract(ctx, propagation.MapCarrier{traceparent: parent})
	ctx, span := t.tracer.Start(ctx, service+": "+name, trace.WithSpanKind(kind),
		trace.WithAttributes(attribute.String("ordersaga.service", service)))
	if orderID != "" {
		span.SetAttributes(attribute.String("ordersaga.order_id", orderID))
	}
	return ctx, span
}

// Task implements engine.Observer. With tracing off it returns the parent unchanged,
// so that a trace continues through this process to others that have tracing on.
func (t *Tracer) Task(parent, service, name, orderID string) (string, func()) {
	if t == nil {
		return parent, func() {}
	}
	ctx, span := t.start(context.Background(), parent, service, name, trace.SpanKindConsumer, orderID)
	return t.Trace(ctx), func() { span.End() }
}

func (t *Tracer) call(ctx context.Context, parent, service string, request call.Request) (context.Context, func(call.Outcome)) {
	if t == nil || parent == "" {
		return ctx, func(call.Outcome) {}
	}
	ctx, span := t.start(ctx, parent, service, string(request.Operation), trace.SpanKindClient, request.OrderID)
	return ctx, func(outcome call.Outcome) {
		span.SetAttributes(attribute.String("ordersaga.result", string(outcome.Status)))
		if outcome.Status == call.Unknown {
			span.SetStatus(codes.Error, outcome.Detail)
		}
		span.End()
	}
}

// Serve gives each request other than a GET a span, under the caller's if it sent one.
func (t *Tracer) Serve(next http.Handler) http.Handler {
	if t == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			next.ServeHTTP(w, r)
			return
		}
		caller := w3c.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := t.tracer.Start(caller, r.Method, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		r = r.WithContext(ctx)
		next.ServeHTTP(w, r)
		if r.Pattern != "" {
			span.SetName(r.Pattern)
		}
	})
}

// Transport sends the trace along with each call to a provider.
func (t *Tracer) Transport(next http.RoundTripper) http.RoundTripper {
	if t == nil {
		return next
	}
	return tracingTransport{next}
}

type tracingTransport struct{ next http.RoundTripper }

func (t tracingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	w3c.Inject(r.Context(), propagation.HeaderCarrier(r.Header))
	return t.next.RoundTrip(r)
}
