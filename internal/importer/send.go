package importer

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"ordersaga/internal/api"
	"ordersaga/internal/client"
	"ordersaga/internal/service/orders"
)

// Item is an Order or a Product.
type Item interface {
	// send returns how many of the file's entries it stood for: new ones, and those already known.
	send(context.Context, *client.Client) (accepted, duplicate int, err error)
	refusal(cause string) Refusal
}

func (o Order) send(ctx context.Context, server *client.Client) (accepted, duplicate int, err error) {
	placement, err := server.Place(ctx, o.Key(), o.Draft)
	if refusal, is := errors.AsType[*client.Refusal](err); is && refusal.Detail == orders.ErrKeyReused.Error() {
		refusal.Detail = "it was imported before with other rows or another currency, and stays as it was"
	}
	if placement.Replayed {
		return 0, 1, err
	}
	return 1, 0, err
}

func (o Order) refusal(cause string) Refusal {
	return Refusal{Line: o.Line, Subject: orderSubject(o.Draft.Reference), Cause: cause}
}

func (p Product) send(ctx context.Context, server *client.Client) (accepted, duplicate int, err error) {
	_, err = server.SetProduct(ctx, p.SKU, api.StockLevel{Name: p.Name, Available: p.Available})
	return 1, p.Repeats, err
}

func (p Product) refusal(cause string) Refusal {
	return Refusal{Line: p.Line, Subject: productSubject(p.SKU), Cause: cause}
}

// Result is what the server made of the items.
type Result struct {
	Accepted, Duplicate int
	Refusals            []Refusal
}

// aboutTheItem are the statuses that refuse one item, and say nothing of the next.
var aboutTheItem = []int{http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// Send sends so many items at once, and calls sent after each. After an error it is safe to send all again.
func Send[T Item](ctx context.Context, server *client.Client, items []T, atOnce int, sent func()) (Result, error) {
	var result Result
	var mu sync.Mutex
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(atOnce)
	for _, item := range items {
		if sending.Err() != nil {
			break
		}
		senders.Go(func() error {
			var accepted, duplicate int
			_, err := client.Persist(sending, func() (err error) {
				accepted, duplicate, err = item.send(sending, server)
				return err
			})
			mu.Lock()
			defer mu.Unlock()
			switch {
			case slices.Contains(aboutTheItem, client.Status(err)):
				result.Refusals = append(result.Refusals, item.refusal(err.Error()))
			case err != nil:
				return err
			default:
				result.Accepted, result.Duplicate = result.Accepted+accepted, result.Duplicate+duplicate
			}
			sent()
			return nil
		})
	}
	if err := senders.Wait(); err != nil {
		return result, err
	}
	return result, ctx.Err()
}
