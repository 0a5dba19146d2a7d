// Package api owns the HTTP interface: routes, access, problem documents and the OpenAPI document.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"ordersaga/internal/deadletters"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/reconcile"
	"ordersaga/internal/service"
	"ordersaga/internal/version"
	"ordersaga/internal/wire"
)

// MaxBodyBytes bounds every request's body.
const MaxBodyBytes = wire.MaxOrderBytes

// Config is what the routes stand on.
type Config struct {
	// Services decides which routes there are.
	Services *service.Set
	// Reconciler is nil unless the process runs ops.
	Reconciler *reconcile.Reconciler
	Currencies purchase.Currencies
	Tokens     Tokens
	Setup      Setup
	// Ready says why the process cannot do its work, or returns nil.
	Ready func(context.Context) error
	// Serving ends when waiting callers should be answered, since the process is about to stop.
	Serving context.Context
	// StripeNotice, if not nil, verifies and reads a webhook from Stripe.
	StripeNotice func(body []byte, header http.Header) (notice call.Notice, relevant bool, err error)
	Log          *slog.Logger
}

// Server is an http.Handler for all routes.
type Server struct {
	Config
	mux     *http.ServeMux
	huma    huma.API
	access  map[string]Access
	origins *http.CrossOriginProtection
}

// New registers the routes of the services that are open.
func New(config Config) *Server {
	s := &Server{Config: config, mux: http.NewServeMux(), access: map[string]Access{}, origins: http.NewCrossOriginProtection()}
	s.huma = humago.New(s.mux, describe())
	s.huma.UseMiddleware(readAsJSON)
	s.systemRoutes()
	if s.Services.Orders != nil {
		s.placeRoute()
		s.orderRoutes()
		s.actionRoutes()
	}
	if s.Services.Inventory != nil {
		s.productRoutes()
	}
	if s.Services.Payment != nil && s.StripeNotice != nil {
		s.Mount("POST /webhooks/stripe", Public, http.HandlerFunc(s.stripeWebhook))
	}
	if s.Services.Audit != nil {
		s.auditRoutes()
	}
	if s.Services.Sales != nil {
		s.salesRoutes()
	}
	if s.Reconciler != nil {
		s.reconciliationRoute()
		s.deadLetterRoutes(deadletters.New(s.Services))
	}
	return s
}

// Mount adds a handler that is not in the OpenAPI document. Call it before serving.
func (s *Server) Mount(pattern string, access Access, handler http.Handler) {
	s.access[pattern] = access
	s.mux.Handle(pattern, handler)
}

const bearerScheme = "bearer"

func describe() huma.Config {
	config := huma.DefaultConfig("ordersaga", version.String())
	config.Info.Description = "Takes orders, reserves stock, charges, ships and notifies, and undoes what it did when a step fails."
	config.Formats = map[string]huma.Format{"application/json": huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat}
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{bearerScheme: {
		Type: "http", Scheme: "bearer", Description: "The API token or the admin token. Needed only if the server has tokens.",
	}}
	for _, exact := range []reflect.Type{reflect.TypeFor[money.Decimal](), reflect.TypeFor[money.Sum]()} {
		config.Components.Schemas.RegisterTypeAlias(exact, reflect.TypeFor[number]())
	}
	return config
}

// readAsJSON lets a plain "curl -d", which calls its body a form, work.
func readAsJSON(ctx huma.Context, next func(huma.Context)) {
	request, _ := humago.Unwrap(ctx)
	request.Header.Set("Content-Type", "application/json")
	next(ctx)
}

// number describes an exact amount.
type number json.Number

func (number) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeNumber} }

// route is an operation's entry in the OpenAPI document, and who may call it.
type route struct {
	id, method, path, tag, summary string
	access                         Access
	// status is 200 if zero.
	status int
	slow   bool
	// filtered refuses unknown parameters: a misspelt filter must not pass for none.
	filtered bool
}

func (r route) operation() huma.Operation {
	operation := huma.Operation{
		OperationID: r.id, Method: r.method, Path: r.path, Tags: []string{r.tag}, Summary: r.summary,
		DefaultStatus: r.status, MaxBodyBytes: MaxBodyBytes + 1, RejectUnknownQueryParameters: r.filtered,
	}
	if r.access != Public {
		operation.Security = []map[string][]string{{bearerScheme: {}}}
	}
	if r.slow {
		operation.Middlewares = huma.Middlewares{takeAnyTime}
	}
	if r.access == Admin {
		operation.Description = "Needs the admin token."
	}
	return operation
}

// reply is an answer with nothing but a body.
type reply[T any] struct{ Body T }

// handle registers a handler, and turns its errors into problem documents.
func handle[I, O any](s *Server, r route, handler func(context.Context, *I) (*O, error)) {
	s.access[r.method+" "+r.path] = r.access
	huma.Register(s.huma, r.operation(), func(ctx context.Context, input *I) (*O, error) {
		output, err := handler(ctx, input)
		if err != nil {
			return nil, s.problem(ctx, err)
		}
		return output, nil
	})
}

// answer is handle for a handler that returns a body.
func answer[I, T any](s *Server, r route, handler func(context.Context, *I) (T, error)) {
	handle(s, r, func(ctx context.Context, input *I) (*reply[T], error) {
		body, err := handler(ctx, input)
		return &reply[T]{Body: body}, err
	})
}
