package console

import (
	"context"
	"net/http"
	"strings"
	"unicode/utf8"

	"ordersaga/internal/deadletters"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

func (c *console) letterList(ctx context.Context, r *http.Request) (view, error) {
	letters, err := list(r, func(after store.Cursor, limit int) (store.Page[engine.DeadLetter], error) {
		return c.letters.List(ctx, after, limit)
	})
	return show("dead-letters", "dead-letters", "Dead letters", letters).live(), err
}

type letterPage struct {
	*engine.DeadLetter
	Service, Key, Value string
	Headers             [][2]string
	// Binary says that the page cannot show the value's exact bytes.
	Binary bool
}

func legible(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }

func (c *console) letter(ctx context.Context, r *http.Request) (view, error) {
	letter, err := c.letters.Letter(ctx, r.PathValue("id"))
	if err != nil {
		return view{}, err
	}
	record := letter.Record
	p := letterPage{DeadLetter: letter, Service: deadletters.Service(letter.ID), Key: legible(record.Key), Value: legible(record.Value), Binary: !utf8.Valid(record.Value)}
	for _, header := range record.Headers {
		p.Headers = append(p.Headers, [2]string{legible([]byte(header.Key)), legible(header.Value)})
	}
	return show("dead-letter", "dead-letters", "Dead letter "+letter.ID, p), nil
}

func (c *console) actOnLetter(ctx context.Context, r *http.Request) (next string, err error) {
	var cleared []string
	ids, done := []string{r.PathValue("id")}, "replay"
	switch r.PathValue("action") {
	case "replay":
		cleared, err = c.letters.Replay(ctx, ids, nil)
	case "correct":
		cleared, err = c.letters.Replay(ctx, ids, []byte(r.PostForm.Get("value")))
	case "discard":
		cleared, err = c.letters.Discard(ctx, ids)
		done = "discard"
	}
	if err == nil && len(cleared) == 0 {
		err = deadletters.ErrNotWaiting
	}
	return "/console/dead-letters?done=" + done, err
}
