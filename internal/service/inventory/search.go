package inventory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ordersaga/internal/store"
)

// words holds the words of a product search, each normalised by fold.
type words []string

func searchWords(text string) words { return strings.Fields(fold(text)) }

// plainLetters replaces the characters that Unicode normalisation does not reduce to plain ASCII, such as "ß" and "ø".
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ", "’", "'")

// fold drops case, accents and invisible characters, so that "Crème" and "creme" are the same.
func fold(text string) string {
	return plainLetters.Replace(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

// hint returns a rough filter that the database can apply. It uses only the longest word, which is likely to match the fewest products.
func (w words) hint() *store.Mention {
	longest := slices.MaxFunc(w, func(a, b string) int { return len(a) - len(b) })
	return &store.Mention{Columns: []string{"sku", "name"}, Text: longest, OrAccented: true}
}

// test returns a function that reports whether a row of Products contains all the words in its SKU and name.
func (w words) test() func(store.Row) bool {
	sku, name := Products.Position("sku"), Products.Position("name")
	return func(row store.Row) bool {
		text := fold(row[sku].Text + " " + row[name].Text)
		return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(text, word) })
	}
}
