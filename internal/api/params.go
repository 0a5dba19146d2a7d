package api

import (
	"cmp"
	"errors"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"ordersaga/internal/domain/validate"
	"ordersaga/internal/service/sales"
	"ordersaga/internal/store"
)

// List is a page of items. Next is the cursor of the page after it, or empty on the last.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Pass it as cursor to get the next page. Absent on the last."`
}

// Paging is the parameters of every list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor string `query:"cursor"`
}

// ListOf reads a page and shows each of its rows.
func ListOf[R, T any](paging Paging, read func(store.Cursor, int) (store.Page[R], error), show func(*R) T) (List[T], error) {
	after, err := store.ParseCursor(paging.Cursor)
	if err != nil {
		return List[T]{}, err
	}
	page, err := read(after, paging.Limit)
	shown := List[T]{Items: make([]T, len(page.Items)), Next: page.Next.String()}
	for i, row := range page.Items {
		shown.Items[i] = show(row)
	}
	return shown, err
}

// All yields the items of every page of a list, and ends after an error.
func All[T any](read func(Paging) (List[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for paging := (Paging{Limit: MaxBulk}); ; {
			list, err := read(paging)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range list.Items {
				if !yield(item, nil) {
					return
				}
			}
			if paging.Cursor = list.Next; list.Next == "" {
				return
			}
		}
	}
}

// refuseOtherParameters refuses a query parameter that the route does not know, or that is given twice.
// It splits the query itself, because url.ParseQuery drops a parameter with a semicolon, which the framework reads.
func refuseOtherParameters(ctx huma.Context, next func(huma.Context)) {
	request, w := humago.Unwrap(ctx)
	var faults validate.Faults
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(request.URL.RawQuery, "&") {
		escaped, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(escaped) // A malformed query has been refused already.
		isThis := func(p *huma.Param) bool { return p.In == "query" && p.Name == name }
		switch {
		case pair == "" || len(faults) == maxValidatorFaults:
		case !slices.ContainsFunc(ctx.Operation().Parameters, isThis):
			faults.Add("query."+name, "is not a known parameter")
		case seen[name]:
			faults.Add("query."+name, "is given twice")
		}
		seen[name] = true
	}
	if len(faults) > 0 {
		invalid(faults).write(w)
		return
	}
	next(ctx)
}

// Period is the parameters of a stretch of time.
type Period struct {
	From string `query:"from" doc:"Inclusive: an RFC 3339 time, or a date."`
	To   string `query:"to" doc:"Exclusive: an RFC 3339 time, or a date."`
}

func (p Period) parse(faults *validate.Faults) (from, to time.Time) {
	return p.parseIn(time.UTC, faults)
}

// parseIn takes a date for the start of that day in a zone.
func (p Period) parseIn(zone *time.Location, faults *validate.Faults) (from, to time.Time) {
	return parseInstant("from", p.From, zone, faults), parseInstant("to", p.To, zone, faults)
}

// parseInstant returns the zero time for a parameter that is absent.
func parseInstant(name, text string, zone *time.Location, faults *validate.Faults) time.Time {
	if text == "" {
		return time.Time{}
	}
	// An offset's plus sign arrives as a space unless the caller escaped it.
	at, err := ParseInstant(strings.ReplaceAll(text, " ", "+"), zone)
	if err != nil {
		faults.Add("query."+name, err.Error())
	}
	return at
}

// ParseInstant reads an RFC 3339 time, or a date as the start of that day in a zone.
func ParseInstant(text string, zone *time.Location) (time.Time, error) {
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	at, err := time.Parse(layout, text)
	if err != nil {
		return at, errors.New("must be a time such as 2026-01-31T09:00:00Z, or a date such as 2026-01-31")
	}
	if layout == time.DateOnly {
		at = sales.StartOfDay(at.Year(), at.Month(), at.Day(), zone)
	}
	// Nothing is older than this, and to a store the epoch itself means no time.
	if earliest := time.Unix(1, 0); at.Before(earliest) {
		return earliest, nil
	}
	// Nothing is newer than this. Reports select totals by keys that begin with the year, and the year 10000 would sort before all others.
	if latest := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC); at.After(latest) {
		return latest, nil
	}
	return at, nil
}

// MaxWait bounds how long a request with the parameter wait holds its answer.
const MaxWait = time.Minute

// parseWait returns 0 for a parameter that is absent.
func parseWait(text string) (time.Duration, error) {
	wait, err := time.ParseDuration(cmp.Or(text, "0s"))
	if err != nil || wait < 0 || wait > MaxWait {
		return 0, validate.Faults{{Field: "query.wait", Problem: "must be a duration from 0s to the limit of 1m, such as 5s"}}
	}
	return wait, nil
}

const idempotencyKeyHeader = "Idempotency-Key"

// idempotencyKey reads the header's value, bare or quoted.
func idempotencyKey(header string, faults *validate.Faults) string {
	key := header
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = key[1 : len(key)-1]
	}
	const location = "header." + idempotencyKeyHeader
	if header != "" {
		faults.Add(location, validate.Name(key))
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		faults.Add(location, "contains a control character")
	}
	return key
}
