package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"ordersaga/internal/domain/call"
	"ordersaga/test/rig"
)

// description is as much of the OpenAPI document as the tests read.
type description struct {
	Paths      map[string]json.RawMessage
	Components struct{ Schemas map[string]*huma.Schema }
	Webhooks   map[string]map[string]struct {
		Parameters  []struct{ Name string }
		RequestBody struct {
			Content map[string]struct{ Schema *huma.Schema }
		}
	}
}

func describe(s *rig.Shop) (d description) {
	// The schema type has no JSON tags, and this is the one field whose name differs from the document's.
	s.Must(json.Unmarshal([]byte(strings.ReplaceAll(s.HTTP("GET", "/openapi.json", "").Body, `"$ref"`, `"ref"`)), &d))
	return d
}

// check holds a request that arrived against the webhook that describes it.
func (d description) check(s *rig.Shop, webhook, id string, operation call.Operation) {
	s.Helper()
	s.Until(webhook+" arrived", func() any { return len(s.Provider.Calls(id, operation)) > 0 }, "true")
	sent := s.Provider.Calls(id, operation)[0]
	described, found := d.Webhooks[webhook]["post"]
	if !found {
		s.Fatalf("%s is not described", webhook)
	}
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	for name, schema := range d.Components.Schemas {
		schema.PrecomputeMessages()
		schemas.Map()[name] = schema
	}
	var body any
	var result huma.ValidateResult
	s.Must(json.Unmarshal([]byte(sent.Body), &body))
	schema := described.RequestBody.Content["application/json"].Schema
	huma.Validate(schemas, schema, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, body, &result)
	s.Equal("where "+webhook+" differs from its description", result.Errors, "[]")
	for _, header := range described.Parameters {
		s.Equal(webhook+" has the header "+header.Name, sent.Header.Get(header.Name) != "", "true")
	}
}

func TestNotificationsAndProviderCallsAreAsDescribed(t *testing.T) {
	s := forRequests(t)
	draft := oneA(1)
	draft.Reference, draft.Channel, draft.Email, draft.PaymentMethod, draft.PaymentCustomer = "r", "c", "e", "m", "p"
	draft.ShippingAddress = json.RawMessage(`{"city":"Leeds"}`)
	id := s.Ends(s.Buy(draft), "FULFILLED").OrderID
	s.Regret(id)
	d := describe(s)
	for _, operation := range []call.Operation{call.Charge, call.Book, call.Cancel, call.Refund} {
		d.check(s, "provider."+string(operation), id, operation)
	}
	for _, operation := range []call.Operation{call.NotifyFulfilled, call.NotifyCancelled} {
		d.check(s, string(operation), id, operation)
	}
}

func TestStripesWebhookIsDescribedWhereItIsServed(t *testing.T) {
	onStripe(t, func(s stripeShop) {
		s.Equal("the route is described", describe(s.Shop).Paths["/webhooks/stripe"] != nil, "true")
	})
}

func TestEveryAmountIsDescribedAsExactAndEveryReasonIsListed(t *testing.T) {
	s := forRequests(t)
	document := s.HTTP("GET", "/openapi.json", "").Body
	numbers, exact := strings.Count(document, `"type":"number"`), strings.Count(document, `"type":"number","x-go-type":"json.Number"`)
	if numbers == 0 || exact != numbers {
		t.Errorf("%d of %d numbers are exact", exact, numbers)
	}

	sources, err := filepath.Glob("../../internal/domain/message/*.go")
	s.Must(err)
	var declared, listed []string
	for _, name := range sources {
		source, err := os.ReadFile(name)
		s.Must(err)
		for _, constant := range regexp.MustCompile(`Reason = "(\w+)"`).FindAllSubmatch(source, -1) {
			declared = append(declared, string(constant[1]))
		}
	}
	for _, reason := range describe(s).Components.Schemas["Order"].Properties["reason"].Enum {
		listed = append(listed, fmt.Sprint(reason))
	}
	s.Equal("the reasons in api/openapi.go", slices.Sorted(slices.Values(listed)), fmt.Sprint(slices.Sorted(slices.Values(declared))))
}
