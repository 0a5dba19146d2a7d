package manual_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

// These types are the parts of an OpenAPI document that the page shows.
type (
	document struct {
		// Paths and Webhooks have their operations by path or name, and then by method.
		Paths, Webhooks map[string]map[string]operation
		Components      struct{ Schemas map[string]*schema }
	}
	operation struct {
		Tags                 []string
		Summary, Description string
		Parameters           []parameter
		RequestBody          *body
		Responses            map[string]body
	}
	parameter struct {
		Name, In, Description string
		Required              bool
		Schema                *schema
	}
	body struct {
		Description string
		Content     map[string]struct{ Schema *schema }
	}
	schema struct {
		Ref                 string `json:"$ref"`
		Type, Default       any
		Format, Description string
		Enum, Required      []string
		Minimum, Maximum    json.Number
		MaxItems            json.Number
		Items               *schema
		Properties          map[string]*schema
	}
)

func writeRoutes(p *page, server string) {
	var api document
	must(p.T, json.Unmarshal(call(p.T, http.MethodGet, server+"/openapi.json", ""), &api))
	p.paragraph("# Routes")
	p.paragraph("This page is the server's `GET /openapi.json`. [HTTP conventions](http.md) has what all routes share: tokens, lists, errors and limits.")

	var index [][]string
	eachOperation(api.Paths, func(path, method string, op operation) {
		index = append(index, []string{op.Tags[0], link(code(method+" "+path), method+" "+path), op.Summary})
	})
	slices.SortStableFunc(index, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
	p.table(index, "Group", "Route", "Purpose")
	p.paragraph("## Requests that ordersaga takes")
	eachOperation(api.Paths, func(path, method string, op operation) {
		op.Description = cmp.Or(op.Description, "Needs no token.")
		writeOperation(p, method+" "+path, op)
	})

	p.paragraph("## Requests that ordersaga sends")
	p.paragraph("[The provider protocol](providers.md) has the rules for answering them.")
	eachOperation(api.Webhooks, func(name, method string, op operation) {
		op.Description = "A " + code(method) + ". " + op.Description
		writeOperation(p, name, op)
	})

	p.paragraph("## Objects")
	p.paragraph("In an answer, a required field is always there.")
	for _, name := range slices.Sorted(maps.Keys(api.Components.Schemas)) {
		object := api.Components.Schemas[name]
		var rows [][]string
		for _, field := range slices.Sorted(maps.Keys(object.Properties)) {
			property := object.Properties[field]
			rows = append(rows, []string{code(field), property.describe(slices.Contains(object.Required, field)), property.Description})
		}
		p.paragraph("### %s", name)
		p.table(rows, "Field", "Type", "Meaning")
	}
}

func eachOperation(items map[string]map[string]operation, visit func(name, method string, op operation)) {
	for _, name := range slices.Sorted(maps.Keys(items)) {
		for _, method := range slices.Sorted(maps.Keys(items[name])) {
			visit(name, strings.ToUpper(method), items[name][method])
		}
	}
}

func writeOperation(p *page, heading string, op operation) {
	p.paragraph("### %s", code(heading))
	p.paragraph("%s. %s", op.Summary, op.Description)
	var rows [][]string
	for _, given := range op.Parameters {
		rows = append(rows, []string{code(given.Name) + " in the " + given.In, given.Schema.describe(given.Required), given.Description})
	}
	if op.RequestBody != nil {
		rows = append(rows, []string{"Body", op.RequestBody.describe(), ""})
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if response := op.Responses[status]; status != "default" {
			rows = append(rows, []string{"Answer " + status, response.describe(), response.Description})
		}
	}
	p.table(rows, "Part", "Type", "Meaning")
}

func (b body) describe() string {
	var types []string
	for _, mediaType := range slices.Sorted(maps.Keys(b.Content)) {
		types = append(types, b.Content[mediaType].Schema.describe(false))
	}
	return strings.Join(types, ", ")
}

// describe names a value's type, with its bounds and its default.
func (s *schema) describe(required bool) string {
	var text string
	switch {
	case s.Ref != "":
		text = link(path.Base(s.Ref), path.Base(s.Ref))
	case s.Items != nil:
		text = "list of " + s.Items.describe(false)
	case s.Enum != nil:
		text = code(s.Enum...)
	case s.Format == "decimal", s.Format == "date-time", s.Format == "binary":
		text = s.Format
	default:
		text = fmt.Sprint(cmp.Or(s.Type, "any JSON"))
	}
	if s.Minimum != "" {
		text += "; at least " + s.Minimum.String()
	}
	if most := cmp.Or(s.Maximum, s.MaxItems); most != "" {
		text += "; at most " + most.String()
	}
	if s.Default != nil {
		text += fmt.Sprintf("; default `%v`", s.Default)
	}
	if required {
		text += "; required"
	}
	return text
}
