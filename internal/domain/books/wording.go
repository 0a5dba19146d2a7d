package books

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
)

// This file has the words in which a violation is told. Its reader is a bookkeeper, who does not know the services' own names.

var stateWords = map[participant.State]string{
	participant.Doing: "under way", participant.Undoing: "being undone", participant.UndoRefused: "done and could not be undone",
	participant.Skipped: "left out",
}

// apart turns OrderFulfilled into "order fulfilled".
func apart(name string) string {
	var words []rune
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			words = append(words, ' ')
		}
		words = append(words, unicode.ToLower(letter))
	}
	return string(words)
}

// inPlainWords rewrites a value that a violation's sentence names.
func inPlainWords(value any) any {
	lower := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }
	switch value := value.(type) {
	case order.Status:
		return lower(string(value))
	case participant.State:
		return cmp.Or(stateWords[value], lower(string(value)))
	case message.Type:
		return strconv.Quote(apart(string(value)))
	}
	return value
}

// sizeOf tells a request after checkout from the order's others, as in "of 9.43 USD".
func (c *checker) sizeOf(sale *order.AfterSale) string {
	if len(sale.Entry.Lines) > 0 {
		first := sale.Entry.Lines[0]
		return fmt.Sprintf("with %d × %s", first.Quantity, first.SKU)
	}
	return fmt.Sprintf("of %s %s", c.Order.Decimal(sale.Entry.Minor()), c.Order.Currency)
}

// reference is the shop's name for the order, from whichever record still has it.
func (r *Records) reference() string {
	if r.Order != nil {
		return r.Order.Reference
	}
	for _, step := range slices.Sorted(maps.Keys(r.Steps)) {
		if bought := r.Steps[step].Purchase; bought != nil {
			return bought.Reference
		}
	}
	return ""
}
