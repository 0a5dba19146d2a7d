package console

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"ordersaga/internal/api"
	"ordersaga/internal/domain/validate"
)

// selection is the one field that a form may repeat: it names each order of an action in bulk.
const selection = "id"

// maxFormFields is checked before a form is parsed, because each field takes many times its size in memory.
const maxFormFields = api.MaxBulk

// readForm sets the request's PostForm, which may have no fields but those named. The faults end with the first
// unknown field, since no page of ours sends one.
func readForm(r *http.Request, fields []string) error {
	body, err := io.ReadAll(r.Body)
	if bytes.Count(body, []byte("&")) >= maxFormFields {
		return validate.Faults{{Field: "the form", Problem: fmt.Sprintf("has more than the limit of %d fields", maxFormFields)}}
	}
	if err == nil {
		r.PostForm, err = url.ParseQuery(string(body))
	}
	if err != nil {
		return validate.Faults{{Field: "the form", Problem: "is malformed"}}
	}
	var faults validate.Faults
	for _, name := range slices.Sorted(maps.Keys(r.PostForm)) {
		values := r.PostForm[name]
		if !slices.Contains(fields, name) {
			faults.Add(validate.Clean(name, validate.MaxTextBytes), "is not a known field")
			break
		}
		if len(values) > 1 && name != selection {
			faults.Add(name, "is given twice")
		}
		for _, value := range values {
			faults.Add(name, validate.Text(value, api.MaxBodyBytes))
		}
	}
	return faults.Err()
}
