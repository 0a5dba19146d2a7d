package console

import (
	"fmt"
	"net/url"
	"slices"
)

// barcodeLike is the least number of units that a person must confirm. The shortest barcode on goods has six digits.
const barcodeLike = 100_000

// doubts are the questions that a form about stock asks before it saves a number.
//
// The answer is a second button, whose address names each question with its number. So the answer holds only for the number
// that was shown, and a scanner, which presses Enter and with that the first button, never gives it.
type doubts struct {
	settled, raised []string
}

func doubtsOf(r *request) *doubts { return &doubts{settled: r.URL.Query()["confirmed"]} }

func doubtName(question string, units int64) string { return fmt.Sprint(question, ":", units) }

func (d *doubts) isSettled(question string, units int64) bool {
	return slices.Contains(d.settled, doubtName(question, units))
}

// raise asks a question unless the person has answered it, and reports whether it asks.
func (d *doubts) raise(question string, units int64) bool {
	if d.isSettled(question, units) {
		return false
	}
	d.raised = append(d.raised, doubtName(question, units))
	return true
}

// Confirming returns the address of the button that answers the questions, or "" if the form asks none.
func (d *doubts) Confirming(action string) string {
	if len(d.raised) == 0 {
		return ""
	}
	return withQuery(action, url.Values{"confirmed": slices.Concat(d.settled, d.raised)})
}

func mayBeBarcode(units int64) string {
	return english.Sprintf("%d is very many units, and may be a barcode. Correct the number, or confirm it.", units)
}
