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
	// send submits the item, and returns how many of the file's entries count as accepted and how many as duplicates.
	send(context.Context, *client.Client) (accepted, duplicate int, err error)
	refusal(cause string) Refusal
}

func (o Order) send(ctx context.Context, server *client.Client) (accepted, duplicate int, err error) {
	placement, err := server.Place(ctx, o.Key(), o.Draft)
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Detail == orders.ErrKeyReused.Error() {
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
	_, err = server.SetProduct(ctx, p.SKU, api.StockLevel{Name: p.Name, Available: p.Available, OnHand: p.OnHand, Imported: true})
	return 1, p.Repeats, err
}

func (p Product) refusal(cause string) Refusal {
	return Refusal{Line: p.Line, Subject: productSubject(p.SKU), Cause: cause}
}

// Result sums up the server's answers.
type Result struct {
	Accepted, Duplicate int
	Refusals            []Refusal
}

// itemRefusalStatuses refuse one item only, so the import goes on. Any other failure stops it.
var itemRefusalStatuses = []int{
	http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
}

// Send submits the items, up to concurrency at a time, and calls sent after each. After an error it is safe to send all again.
func Send[T Item](ctx context.Context, server *client.Client, items []T, concurrency int, sent func()) (Result, error) {
	var result Result
	var mu sync.Mutex
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(concurrency)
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
			case slices.Contains(itemRefusalStatuses, client.Status(err)):
				result.Refusals = append(result.Refusals, item.refusal(err.Error()))
			case err != nil:
				return err
			default:
				result.Accepted += accepted
				result.Duplicate += duplicate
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
