// Package document owns the JSON objects that ordersaga passes on without reading them.
package document

import (
	"bytes"
	"encoding/json"

	"ordersaga/internal/domain/validate"
)

// Object is a JSON object as compact text, or "" if there is none. It is a string, so structs that contain it can be compared with ==.
type Object string

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("{}"), nil
	}
	return []byte(o), nil
}

// UnmarshalJSON implements json.Unmarshaler. It drops white space, since a line break would split a line of the outbox.
func (o *Object) UnmarshalJSON(data []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	if *o = Object(compact.String()); *o == "null" {
		*o = ""
	}
	return err
}

// Problem says why the object cannot be stored, or returns "".
func (o Object) Problem(maxBytes int) string {
	if o != "" && o[0] != '{' {
		return "must be an object"
	}
	return validate.Text(string(o), maxBytes)
}
