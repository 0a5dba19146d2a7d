package api

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"ordersaga/internal/domain/document"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/process/version"
)

const bearerScheme = "bearer"

func describe() huma.Config {
	config := huma.DefaultConfig("ordersaga", version.String())
	config.Info.Description = "Takes orders, reserves stock, charges, ships and notifies, and undoes what it did when a step fails."
	config.Formats = map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat}
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	config.Transformers = []huma.Transformer{shortenProblem}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{bearerScheme: {
		Type: "http", Scheme: "bearer", Description: "The API token, the admin token or a person's. Needed only if the server has tokens.",
	}}
	schemas := config.Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[money.Decimal](), reflect.TypeFor[number]())
	schemas.RegisterTypeAlias(reflect.TypeFor[money.Optional](), reflect.TypeFor[number]())
	schemas.RegisterTypeAlias(reflect.TypeFor[money.Sum](), reflect.TypeFor[number]())
	schemas.RegisterTypeAlias(reflect.TypeFor[message.Reason](), reflect.TypeFor[reason]())
	schemas.RegisterTypeAlias(reflect.TypeFor[order.Resolution](), reflect.TypeFor[resolution]())
	schemas.RegisterTypeAlias(reflect.TypeFor[order.StepState](), reflect.TypeFor[stepState]())
	schemas.RegisterTypeAlias(reflect.TypeFor[document.Object](), reflect.TypeFor[object]())
	return config
}

// number describes an exact amount. Without a format or a type of its own, generators choose a 32-bit float.
type number json.Number

func (number) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeNumber, Format: "decimal", Extensions: map[string]any{"x-go-type": "json.Number"}}
}

// reason describes why an order was turned back.
type reason message.Reason

func (reason) Schema(huma.Registry) *huma.Schema {
	return enum(message.OutOfStock, message.UnknownProduct, message.PaymentDeclined, message.ShippingRefused,
		message.Fraud, message.Requested, message.Timeout, message.AmountNotSupported, message.Disputed, message.RefusedByStep)
}

type resolution order.Resolution

func (resolution) Schema(huma.Registry) *huma.Schema {
	var names []string
	for _, name := range order.AllResolutions() {
		names = append(names, string(name))
	}
	return enum(names...)
}

type stepState order.StepState

func (stepState) Schema(huma.Registry) *huma.Schema { return enum(order.StepStates[:]...) }

func enum[T ~string](values ...T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	schema.PrecomputeMessages()
	return schema
}

// object describes JSON that is passed on unread.
type object document.Object

func (object) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

// content describes a body of type T.
func content[T any](s *Server, mediaType string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")}}
}

func jsonRequest[T any](s *Server) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: content[T](s, "application/json")}
}

func jsonResponse[T any](s *Server, description string) *huma.Response {
	return &huma.Response{Description: description, Content: content[T](s, "application/json")}
}

func problemResponse(s *Server) *huma.Response {
	return &huma.Response{Description: "Error", Content: content[Problem](s, "application/problem+json")}
}

func header(name string, required bool, description string) *huma.Param {
	return &huma.Param{Name: name, In: "header", Required: required, Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
}
