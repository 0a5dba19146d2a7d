package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"ordersaga/internal/api"
	"ordersaga/internal/api/client"
	stock "ordersaga/internal/domain/inventory"
)

type productsCommand struct {
	List   productsListCommand   `cmd:"" help:"List products by SKU."`
	Show   productsShowCommand   `cmd:"" help:"Print a product and the movements that explain its count."`
	Set    productsSetCommand    `cmd:"" help:"Create a product, or set its stock."`
	Adjust productsAdjustCommand `cmd:"" help:"Add or remove units."`
}

type productsListCommand struct {
	Remote
	Search       string `short:"q" placeholder:"TEXT" help:"Only those with these words in the SKU or name, ignoring case and accents."`
	MaxAvailable *int64 `placeholder:"N" help:"Only tracked products with at most so many units available."`
	Limit        int    `default:"50" help:"How many, up to 1,000."`
	Cursor       string `placeholder:"CURSOR" help:"Go on from an earlier list."`
}

func (productsListCommand) Help() string {
	return `Example:

  ordersaga products list --search mug --max-available 5`
}

func (c *productsListCommand) Run(ctx context.Context, streams Streams) error {
	return c.connect(func(server *client.Client) error {
		list, err := server.Products(ctx, c.Search, c.MaxAvailable, api.Paging{Limit: c.Limit, Cursor: c.Cursor})
		if err != nil {
			return err
		}
		defer sayMore(streams, list.Next)
		return show(streams.Out, c.JSON, list, func(t *table) { drawProducts(t, list.Items...) })
	})
}

func drawProducts(t *table, products ...api.Product) {
	t.row("SKU", "ON HAND", "COMMITTED", "AVAILABLE", "SHORT", "NAME")
	for _, p := range products {
		if p.Tracked {
			t.row(p.SKU, number(p.OnHand), number(p.Committed), number(p.Available), number(p.Short), p.Name)
		} else {
			t.row(p.SKU, "-", "-", "not tracked", "-", p.Name)
		}
	}
}

// OneProduct is the arguments of every command about one product.
type OneProduct struct {
	Remote
	SKU string `arg:"" help:"The product's SKU."`
}

// change sends a change, and prints the product as it is afterwards.
func (c *OneProduct) change(streams Streams, send func(*client.Client) (api.Product, error)) error {
	return c.connect(func(server *client.Client) error {
		product, err := send(server)
		if err != nil {
			return err
		}
		return show(streams.Out, c.JSON, product, func(t *table) { drawProducts(t, product) })
	})
}

type productsShowCommand struct {
	OneProduct
	Limit  int    `default:"20" help:"How many movements, up to 1,000."`
	Cursor string `placeholder:"CURSOR" help:"Go on to older movements."`
}

type productWithMovements struct {
	api.Product
	Movements []api.Movement `json:"movements"`
	Next      string         `json:"next,omitempty"`
}

func (c *productsShowCommand) Run(ctx context.Context, streams Streams) error {
	return c.connect(func(server *client.Client) error {
		product, err := server.Product(ctx, c.SKU)
		if err != nil {
			return err
		}
		movements, err := server.Movements(ctx, c.SKU, api.Paging{Limit: c.Limit, Cursor: c.Cursor})
		if client.Status(err) == http.StatusForbidden {
			fmt.Fprintln(streams.Err, "Stock movements are not shown: reading them needs the admin token.")
		} else if err != nil {
			return err
		}
		defer sayMore(streams, movements.Next)
		return show(streams.Out, c.JSON, productWithMovements{product, movements.Items, movements.Next}, func(t *table) {
			drawProducts(t, product)
			t.row()
			t.row("TIME", "MOVEMENT", "CHANGE", "ON HAND", "BY", "REASON")
			for _, m := range movements.Items {
				t.row(clock(m.Time), movementName(m), fmt.Sprintf("%+d", m.Delta), number(m.OnHand), cmp.Or(m.OrderID, m.Actor), m.Reason)
			}
		})
	})
}

// movementName gives the units of a write-off, whose change is 0 if they had left the count before.
func movementName(m api.Movement) string {
	if m.Kind == stock.WriteOff {
		return fmt.Sprintf("%s of %d", m.Kind, m.Units)
	}
	return string(m.Kind)
}

// Counting is the arguments that say what a count of stock covers.
type Counting struct {
	CountedAt      *time.Time `placeholder:"TIME" help:"When the stock was counted, such as 2026-01-31T09:00:00Z."`
	ExcludesBooked bool       `help:"The count leaves out booked parcels that are still in the warehouse."`
}

type productsSetCommand struct {
	OneProduct
	Counting
	OnHand    *int64 `xor:"units" placeholder:"N" help:"The warehouse's count, with the units promised to orders."`
	Available *int64 `xor:"units" placeholder:"N" help:"The units that new orders may take."`
	Tracked   *bool  `negatable:"" help:"With --no-tracked, the product never runs out."`
	Name      string `placeholder:"TEXT" help:"If absent, the product keeps its name."`
	Reason    string `placeholder:"TEXT" help:"Is kept with the movement."`
}

func (productsSetCommand) Help() string {
	return `Examples:

  ordersaga products set MUG --on-hand 40 --name "Blue mug" --reason stocktake
  ordersaga products set MUG --on-hand 40 --counted-at 2026-01-31T09:00:00Z --excludes-booked
  ordersaga products set EBOOK --no-tracked`
}

func (c *productsSetCommand) Run(ctx context.Context, streams Streams) error {
	level := api.StockLevel{
		Name: c.Name, Available: c.Available, OnHand: c.OnHand, Tracked: c.Tracked, Reason: c.Reason,
		CountedAt: c.CountedAt, ExcludesBooked: c.ExcludesBooked,
	}
	if untracks := c.Tracked != nil && !*c.Tracked; c.OnHand == nil && c.Available == nil && !untracks {
		return errors.New("give --on-hand, --available or --no-tracked (see --help)")
	}
	return c.change(streams, func(server *client.Client) (api.Product, error) { return server.SetProduct(ctx, c.SKU, level) })
}

type productsAdjustCommand struct {
	OneProduct
	Delta  int64  `required:"" placeholder:"N" help:"Units to add. To take some away, write --delta=-N."`
	Reason string `placeholder:"TEXT" help:"Is kept with the movement."`
	Key    string `placeholder:"KEY" help:"An idempotency key, such as a delivery note's number: a repeat then changes nothing."`
}

func (productsAdjustCommand) Help() string {
	return `Examples:

  ordersaga products adjust MUG --delta 25 --reason delivery --key note-4711
  ordersaga products adjust MUG --delta=-2 --reason broken`
}

func (c *productsAdjustCommand) Run(ctx context.Context, streams Streams) error {
	key := cmp.Or(c.Key, rand.Text())
	return c.change(streams, func(server *client.Client) (api.Product, error) {
		product, err := server.Adjust(ctx, c.SKU, key, api.Adjustment{Delta: c.Delta, Reason: c.Reason})
		if client.Transient(err) {
			err = fmt.Errorf("%w\nthe adjustment may have been made; to make it at most once, repeat it with --key %s", err, key)
		}
		return product, err
	})
}
