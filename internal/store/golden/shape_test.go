package golden_test

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// shape returns a sorted line for each value in a type's JSON: its path and its kind. The names of Go
// types, and the order of fields, are left out, since changing those changes nothing in plain JSON.
func shape(path string, t reflect.Type, enclosing []reflect.Type) []string {
	if slices.Contains(enclosing, t) {
		return []string{path + " recursive"}
	}
	enclosing = append(slices.Clip(enclosing), t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return shape(path, t.Elem(), enclosing)
	case encodesItself(t):
		return []string{path + " custom"}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return []string{path + " base64"}
	case kind == reflect.Slice, kind == reflect.Array:
		return shape(path+"[]", t.Elem(), enclosing)
	case kind == reflect.Map:
		return shape(path+".*", t.Elem(), enclosing)
	case kind == reflect.Struct:
		return fields(path, t, enclosing)
	default:
		return []string{path + " " + kind.String()}
	}
}

func encodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func fields(path string, t reflect.Type, enclosing []reflect.Type) (lines []string) {
	for field := range t.Fields() {
		tag := field.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		embedsStruct := field.Anonymous && (field.Type.Kind() == reflect.Struct || field.Type.Kind() == reflect.Pointer)
		switch {
		case tag == "-":
		case embedsStruct && name == "":
			lines = append(lines, shape(path, field.Type, enclosing)...)
		case embedsStruct, field.IsExported():
			lines = append(lines, shape(path+"."+cmp.Or(name, field.Name), field.Type, enclosing)...)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestAShapeNamesEveryFieldThatIsStored(t *testing.T) {
	type embedded struct {
		Promoted bool `json:"promoted,omitempty"`
	}
	type value struct {
		embedded
		Untagged []byte
		Skipped  string                      `json:"-"`
		Nested   map[string][]*embedded      `json:"nested"`
		Times    [2]struct{ When time.Time } `json:"times"`
		Next     *value                      `json:"next"`
	}
	got := shape("c", reflect.TypeFor[value](), nil)
	want := []string{"c.Untagged base64", "c.nested.*[].promoted bool", "c.next recursive", "c.promoted bool", "c.times[].When custom"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
