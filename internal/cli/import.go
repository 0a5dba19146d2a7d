package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"ordersaga/internal/client"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/importer"
	"ordersaga/internal/iso4217"
)

type importCommand struct {
	Products importProductsCommand `cmd:"" help:"Create products, or set their stock, from a CSV file."`
	Orders   importOrdersCommand   `cmd:"" help:"Place the orders of a CSV file."`
}

// Import is the arguments of both imports.
type Import struct {
	Remote
	File        string            `arg:"" help:"A CSV file, or - for standard input."`
	Column      map[string]string `placeholder:"FIELD=HEADER" mapsep:"none" help:"The header of a field that has another name in the file. Repeatable."`
	Decimal     string            `default:"" enum:",point,comma" placeholder:"point|comma" help:"The file's decimal mark, where its numbers do not show it."`
	SKUSpaces   string            `name:"sku-spaces" default:"" enum:",keep,trim" placeholder:"keep|trim" help:"What to do with spaces around a SKU."`
	Currency    string            `env:"ORDERSAGA_CURRENCY" placeholder:"CODE" help:"For orders whose rows name none. The default is the server's, or USD in a dry run."`
	Connections int               `default:"32" help:"Requests in flight. With 1, orders are placed in the file's order."`
	DryRun      bool              `help:"Print what would be sent, a JSON object a line. Needs no server."`
}

type importCounts struct {
	Accepted  int `json:"accepted"`
	Duplicate int `json:"duplicate"`
	Refused   int `json:"refused"`
}

type importProductsCommand struct{ Import }

func (importProductsCommand) Help() string {
	return `The columns are sku, available and optionally name. The number is absolute. Exits with 1 if any row is refused.

Example:

  ordersaga import products stock.csv --column available="In stock"`
}

func (c *importProductsCommand) Run(ctx context.Context, streams Streams) error {
	return runImport(ctx, streams, &c.Import, importer.ReadProducts, func(p importer.Product) importer.Product { return p })
}

type importOrdersCommand struct{ Import }

func (importOrdersCommand) Help() string {
	return `The columns are order_id (or InvoiceNo), sku (or StockCode), quantity, unit_price, and optionally customer_id and currency. Rows with one order_id make one order. A bad order is refused whole and the rest go in (exit 1). Importing a file again places nothing twice.

Examples:

  ordersaga import orders monday.csv --currency GBP
  ordersaga import orders monday.csv --column quantity=Qty --dry-run`
}

func (c *importOrdersCommand) Run(ctx context.Context, streams Streams) error {
	if c.Currency == "" && !c.DryRun {
		err := c.connect(func(server *client.Client) error {
			setup, err := server.Setup(ctx)
			if c.Currency = setup.Currency; client.Status(err) == http.StatusForbidden {
				return errors.New("only the admin token may read the server's currency, so give --currency")
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return runImport(ctx, streams, &c.Import, importer.ReadOrders, func(o importer.Order) purchase.Draft { return o.Draft })
}

type reader[T importer.Item] func(io.Reader, importer.Options) ([]T, []importer.Refusal, error)

func runImport[T importer.Item, B any](ctx context.Context, streams Streams, c *Import, read reader[T], body func(T) B) error {
	items, refusals, err := readImport(c, streams.In, read)
	if err != nil {
		return err
	}
	if c.DryRun {
		for _, item := range items {
			err = cmp.Or(err, printJSON(streams.Out, body(item), ""))
		}
		return cmp.Or(err, sayRefused(streams, refusals))
	}
	return c.connect(func(server *client.Client) error {
		if err := server.Alive(ctx); err != nil {
			return err
		}
		progress := newProgress(streams.Err, "importing", len(items))
		result, err := importer.Send(ctx, server, items, c.Connections, progress.step)
		progress.end()
		refusals = append(refusals, result.Refusals...)
		refused := sayRefused(streams, refusals)
		if err != nil {
			return fmt.Errorf("stopped after %d were accepted; it is safe to import the file again: %w", result.Accepted, err)
		}
		counts := importCounts{Accepted: result.Accepted, Duplicate: result.Duplicate, Refused: len(refusals)}
		return cmp.Or(show(streams.Out, c.JSON, counts, func(t *table) {
			t.row(fmt.Sprintf("%d accepted, %d duplicate, %d refused", counts.Accepted, counts.Duplicate, counts.Refused))
		}), refused)
	})
}

func readImport[T importer.Item](c *Import, input io.Reader, read reader[T]) ([]T, []importer.Refusal, error) {
	options := importer.Options{
		Columns: c.Column, Currency: cmp.Or(c.Currency, "USD"), SKUSpaces: c.SKUSpaces,
		Decimal: map[string]string{"point": ".", "comma": ","}[c.Decimal],
	}
	if _, known := iso4217.Find(options.Currency); !known {
		return nil, nil, errors.New("--currency must be an ISO 4217 code, such as USD")
	}
	if c.Connections < 1 || c.Connections > maxConnections {
		return nil, nil, fmt.Errorf("--connections must be from 1 to %d", maxConnections)
	}
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return nil, nil, err
		}
		defer file.Close()
		input = file
	}
	return read(input, options)
}

// sayRefused prints the refusals by line, and returns the exit code that they call for.
func sayRefused(streams Streams, refusals []importer.Refusal) error {
	slices.SortStableFunc(refusals, func(a, b importer.Refusal) int { return a.Line - b.Line })
	for _, refusal := range refusals {
		fmt.Fprintln(streams.Err, plain(refusal.String()))
	}
	if len(refusals) > 0 {
		return exitFound
	}
	return nil
}
