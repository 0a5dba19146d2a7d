package console

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// spellings is how pages write values.
var spellings = template.FuncMap{
	"segment":  url.PathEscape,
	"orderURL": func(id, suffix string) string { return orderURL(id, suffix, url.Values{}) },
	"lower":    func(text any) string { return strings.ToLower(fmt.Sprint(text)) },
	"words":    words,
	"count":    func(n any) string { return english.Sprint(n) },
	"clock":    func(at time.Time) string { return at.UTC().Format("2 Jan 2006, 15:04:05") + " UTC" },
	"ago":      ago,
	"amount":   amount,
	"address":  address,
	"span":     span,
}

// words turns OUT_OF_STOCK, or not-charged, into a phrase.
func words(name any) string {
	text := strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(fmt.Sprint(name)))
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

// span spells a length of time to about three digits.
func span(d time.Duration) string {
	switch {
	case d <= 0:
		return "0 s"
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.3g s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

func ago(at time.Time) string {
	if age := time.Since(at).Truncate(time.Second); age > 0 {
		return span(age) + " ago"
	}
	return "just now"
}

// amount sets off the thousands of an exact amount, which may be too large for any number type.
func amount(exact fmt.Stringer) string {
	text := exact.String()
	for end := strings.IndexAny(text+".", ". ") - 3; end > 0; end -= 3 {
		text = text[:end] + "," + text[end:]
	}
	return text
}

// address shows a string without its quotes, and an object as it is.
func address(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}
