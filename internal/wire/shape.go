package wire

import (
	"fmt"
	"strings"

	"ordersaga/internal/domain/validate"

	"github.com/segmentio/encoding/json"
)

// MaxDepth is how deeply JSON from outside may nest. The cost of decoding grows with the square of the depth.
const MaxDepth = 32

// Shape is what JSON from outside must meet before any decoder builds values from it.
type Shape struct {
	// Root is the name of the whole text in a fault, such as "body". It may be empty.
	Root string
	// MaxValues bounds the work of decoding, since a value of two bytes can cost a hundred in memory.
	MaxValues int
	// IgnoreCase is for a decoder that takes "sku" and "SKU" for the same field.
	IgnoreCase bool
}

// container is an object or a list that has been opened and not yet closed.
type container struct {
	// id tells this container from every other in the text.
	id     int
	isList bool
	// index or name says which of its members is being read.
	index int
	name  []byte
}

// Check reports the first place where valid JSON nests too deeply, holds too many values, or gives a
// field twice. Programs disagree on which of two such fields counts, so neither may be taken.
func (s Shape) Check(data []byte) validate.Faults {
	type field struct {
		container int
		name      string
	}
	var previous json.RawValue
	seen, open, values := map[field]bool{}, make([]container, 0, MaxDepth), 0
	for tokens := json.NewTokenizer(data); tokens.Next(); previous = tokens.Value {
		switch tokens.Delim {
		case '{', '[':
			if len(open) == MaxDepth {
				return s.fault(open[:1], fmt.Sprintf("is nested deeper than the limit of %d levels", MaxDepth))
			}
			open = append(open, container{id: values, isList: tokens.Delim == '['})
			values++
		case '}', ']':
			open = open[:len(open)-1]
		case ',':
			open[len(open)-1].index++
			if values++; values > s.MaxValues {
				return s.fault(open[:1], fmt.Sprintf("takes the JSON past the limit of %d values", s.MaxValues))
			}
		case ':':
			object := &open[len(open)-1]
			object.name = previous.Unquote()
			key := field{object.id, string(object.name)}
			if s.IgnoreCase {
				key.name = strings.ToUpper(strings.ToLower(key.name)) // Both steps are needed for letters such as the Kelvin sign.
			}
			if seen[key] {
				return s.fault(open, "is given twice")
			}
			seen[key] = true
		}
	}
	return nil
}

func (s Shape) fault(path []container, problem string) validate.Faults {
	location := s.Root
	for _, c := range path {
		switch name := validate.Clean(string(c.name), validate.MaxTextBytes); {
		case c.isList:
			location += fmt.Sprintf("[%d]", c.index)
		case location == "":
			location = name
		default:
			location += "." + name
		}
	}
	return validate.Faults{{Field: location, Problem: problem}}
}
