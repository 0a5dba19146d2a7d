package inventory

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// WithoutInvisibles drops the characters that a screen does not show: spaces at the ends, and anywhere those that only
// format text, such as a zero-width space. A SKU that is copied from a web page often has one.
func WithoutInvisibles(sku string) string {
	if !utf8.ValidString(sku) {
		return strings.TrimSpace(sku) // strings.Map would replace the bad bytes, and the SKU would then pass for a valid one.
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, sku))
}
