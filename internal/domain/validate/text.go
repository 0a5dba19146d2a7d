package validate

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxTextBytes bounds an id, a name or another short text.
const MaxTextBytes = 255

// Text says why text cannot be stored, or returns "".
func Text(text string, maxBytes int) string {
	switch {
	case len(text) > maxBytes:
		return fmt.Sprintf("is longer than the limit of %d bytes", maxBytes)
	case !utf8.ValidString(text):
		return "is not valid UTF-8"
	case strings.ContainsRune(text, 0):
		return "contains a NUL character"
	}
	return ""
}

// Name says why text cannot be a SKU or a customer's id, or returns "".
func Name(text string) string {
	if strings.TrimSpace(text) == "" {
		return "is required"
	}
	return Text(text, MaxTextBytes)
}

// OrderID says why text cannot be an order's id, or returns "". Control characters are
// kept out because a tab separates the id from the rest of a composite key.
func OrderID(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "contains a control character"
	}
	return Name(text)
}

// Clean makes text from outside safe to store, and cuts it to about maxBytes.
func Clean(text string, maxBytes int) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), maxBytes)], "\uFFFD"), "\x00", "\uFFFD")
}
