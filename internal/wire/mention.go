package wire

import (
	"regexp"
	"strings"

	"github.com/segmentio/encoding/json"
)

// These find a field in a record that may be malformed in any way, such as cut short.
var orderIDField, customerIDField, emailField = textField("orderId"), textField("customerId"), textField("email")

func textField(name string) *regexp.Regexp {
	return regexp.MustCompile(`"` + name + `"\s*:\s*("(?:[^"\\]|\\.)*"|\d+)`)
}

func firstValue(field *regexp.Regexp, record []byte) string {
	match := field.FindSubmatch(record)
	if match == nil {
		return ""
	}
	var text string
	if json.Unmarshal(match[1], &text) != nil {
		return string(match[1])
	}
	return text
}

// OrderIDIn returns the first orderId in a record's value, or "".
func OrderIDIn(value []byte) string { return firstValue(orderIDField, value) }

// NamesCustomer reports whether the first customerId in a record's value is the given one.
func NamesCustomer(value []byte, customerID string) bool {
	return firstValue(customerIDField, value) == customerID
}

// NamesEmail reports whether the first email in a record's value is the given address, in any letter case.
func NamesEmail(value []byte, address string) bool {
	return strings.EqualFold(firstValue(emailField, value), address)
}
