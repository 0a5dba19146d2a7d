package console

import (
	"maps"
	"net/http"
	"slices"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/purchase"
)

// selection is the one field that a form may repeat: it names each order of an action in bulk.
const selection = "id"

// readForm parses a form that has no fields but those named. Its faults end with the first unknown field,
// since no page of ours sends one.
func readForm(r *http.Request, fields []string) error {
	if r.ParseForm() != nil {
		return purchase.Faults{{Field: "the form", Problem: "is malformed, or has too many fields"}}
	}
	var faults purchase.Faults
	for _, name := range slices.Sorted(maps.Keys(r.PostForm)) {
		values := r.PostForm[name]
		if !slices.Contains(fields, name) {
			faults.Add(purchase.Clean(name, purchase.MaxTextBytes), "is not a known field")
			break
		}
		if len(values) > 1 && name != selection {
			faults.Add(name, "is given twice")
		}
		for _, value := range values {
			faults.Add(name, purchase.TextProblem(value, api.MaxBodyBytes))
		}
	}
	return faults.Err()
}
