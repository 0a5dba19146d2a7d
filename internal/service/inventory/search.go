package inventory

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"ordersaga/internal/store"
)

// words are the folded words of a search for products.
type words []string

func searchWords(text string) words { return strings.Fields(fold(text)) }

// plainLetters spells the letters that Unicode does not split into a plain letter and an accent.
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

// hint lets the database leave out most products by the longest word, which is likely to be the rarest.
func (w words) hint() *store.Mention {
	longest := slices.MaxFunc(w, func(a, b string) int { return len(a) - len(b) })
	return &store.Mention{Columns: []string{"sku", "name"}, Text: longest, OrAccented: true}
}

// test returns the exact test for rows of Products.
func (w words) test() func(store.Row) bool {
	sku, name := Products.Position("sku"), Products.Position("name")
	return func(row store.Row) bool {
		text := fold(row[sku].Text + " " + row[name].Text)
		return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(text, word) })
	}
}
