package console

import (
	"maps"
	"net/url"
	"strconv"

	"ordersaga/internal/api"
	"ordersaga/internal/store"
)

const (
	// pageRows is the length of every list.
	pageRows = 50
	// pagesRemembered bounds the cursors that an address carries for the way back. Beyond them there is only the first page.
	pagesRemembered = 12
)

// listing is a page of a list, with the addresses of those around it.
type listing[R any] struct {
	Items                 []*R
	Page                  int
	First, Previous, Next string
}

func list[R any](r *request, read func(store.Cursor, int) (store.Page[R], error)) (listing[R], error) {
	trail, paging := r.values["cursor"], api.Paging{Limit: pageRows}
	shown := listing[R]{Page: 1}
	address := func(number int, trail []string) string {
		query := url.Values{}
		maps.Copy(query, r.values)
		query.Del("page")
		if query["cursor"] = trail[max(0, len(trail)-pagesRemembered):]; len(trail) > 0 {
			query.Set("page", strconv.Itoa(number))
		}
		return r.URL.EscapedPath() + "?" + query.Encode()
	}
	if len(trail) > 0 {
		number, _ := strconv.Atoi(r.values.Get("page")) // It is only shown.
		paging.Cursor, shown.Page = trail[len(trail)-1], max(number, 2)
		shown.First, shown.Previous = address(1, nil), address(shown.Page-1, trail[:len(trail)-1])
	}
	page, err := api.ListOf(paging, read, store.Itself[R])
	if shown.Items = page.Items; page.Next != "" {
		shown.Next = address(shown.Page+1, append(trail, page.Next))
	}
	return shown, err
}

// or leads back a page from a later one that has been worked off, and otherwise gives the view.
func (l listing[R]) or(v view) view {
	if len(l.Items) == 0 && l.Previous != "" {
		return goTo(l.Previous)
	}
	return v
}

// pageOfList is the address, under /console/, of the page of a list that a query names. A form carries it to lead back there.
func pageOfList(list, query string) string {
	values, _ := url.ParseQuery(query) // What cannot be read leads to the first page.
	if !values.Has("cursor") {
		return list
	}
	return list + "?" + url.Values{"cursor": values["cursor"], "page": values["page"]}.Encode()
}
