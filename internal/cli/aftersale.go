package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"ordersaga/internal/api"
	"ordersaga/internal/client"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
)

// AfterSale is the arguments of every request after checkout.
type AfterSale struct {
	Remote
	ID     string `arg:"" help:"The order's id."`
	Reason string `placeholder:"TEXT" help:"Goes into the audit trail."`
	Key    string `aliases:"idempotency-key" placeholder:"KEY" help:"Makes a repeat of this command harmless. A new one is made if none is given."`
}

func (a *AfterSale) why() api.Why { return api.Why{Reason: a.Reason} }

func (a *AfterSale) send(ctx context.Context, streams Streams, body api.AfterSale) error {
	key := cmp.Or(a.Key, uuid.NewString())
	return a.connect(func(server *client.Client) error {
		id, replayed, err := server.Admit(ctx, a.ID, key, body)
		if client.Transient(err) {
			return fmt.Errorf("%w\nit may have taken effect, so repeat it with --key %s", err, key)
		} else if err != nil {
			return err
		}
		return show(streams.Out, a.JSON, api.Admitted{ID: id}, func(t *table) {
			if replayed {
				t.row("Accepted before, as " + id)
			} else {
				t.row("Accepted as " + id)
			}
		})
	})
}

// units is a flag that takes LINE=QUANTITY.
type units api.LineQuantity

func (u *units) UnmarshalText(text []byte) error {
	line, quantity, _ := strings.Cut(string(text), "=")
	var lineErr, quantityErr error
	u.Line, lineErr = strconv.Atoi(line)
	if u.Quantity, quantityErr = strconv.ParseInt(quantity, 10, 64); lineErr != nil || quantityErr != nil {
		return errors.New(`must be LINE=QUANTITY, such as 1=2 for two units of the first line; "orders show" numbers the lines`)
	}
	return nil
}

func linesOf(flags []units) (lines []api.LineQuantity) {
	for _, flag := range flags {
		lines = append(lines, api.LineQuantity(flag))
	}
	return lines
}

// amount is a flag that takes an exact amount.
type amount money.Decimal

func (a *amount) UnmarshalText(text []byte) error {
	parsed, err := money.Parse(string(text))
	if *a = amount(parsed); err != nil {
		return errors.New("must be a number with a decimal point and no symbol, such as 4.50")
	}
	return nil
}

type ordersShipCommand struct {
	AfterSale
	Line           []units `placeholder:"LINE=QUANTITY" help:"Units that have left. Repeatable. All that are left, if none is given."`
	Carrier        string  `placeholder:"NAME" help:"Who has the parcel."`
	TrackingNumber string  `aliases:"tracking" placeholder:"TEXT" help:"The carrier's name for the parcel."`
}

func (ordersShipCommand) Help() string {
	return `For an order that was placed with --dispatch reported.

Example:

  ordersaga orders ship ORDER --line 1=2 --carrier DPD --tracking-number 15501234`
}

func (c *ordersShipCommand) Run(ctx context.Context, streams Streams) error {
	return c.send(ctx, streams, api.ShipmentReport{
		Lines: linesOf(c.Line), Carrier: c.Carrier, TrackingNumber: c.TrackingNumber, Why: c.why(),
	})
}

type ordersShortCommand struct {
	AfterSale
	Line []units `required:"" placeholder:"LINE=QUANTITY" help:"Units that will not ship. Repeatable."`
}

func (c *ordersShortCommand) Run(ctx context.Context, streams Streams) error {
	return c.send(ctx, streams, api.ShortageReport{Lines: linesOf(c.Line), Why: c.why()})
}

type ordersReturnCommand struct {
	AfterSale
	Line    []units `required:"" placeholder:"LINE=QUANTITY" help:"Units that have come back. Repeatable."`
	Restock bool    `default:"true" negatable:"" help:"Whether they can be sold again."`
	Refund  bool    `default:"true" negatable:"" help:"Whether their worth goes back to the customer."`
}

func (ordersReturnCommand) Help() string {
	return `Example:

  ordersaga orders return ORDER --line 1=1 --no-restock --reason "broken in transit"`
}

func (c *ordersReturnCommand) Run(ctx context.Context, streams Streams) error {
	report := api.ReturnReport{Refund: &c.Refund, Why: c.why()}
	for _, line := range linesOf(c.Line) {
		report.Lines = append(report.Lines, api.ReturnedUnits{LineQuantity: line, Restock: &c.Restock})
	}
	return c.send(ctx, streams, report)
}

type ordersRefundCommand struct {
	AfterSale
	Amount amount              `required:"" placeholder:"AMOUNT" help:"In the order's currency, such as 4.50."`
	For    purchase.ChargeKind `placeholder:"shipping|fee" help:"The charge that it gives back."`
}

func (c *ordersRefundCommand) Run(ctx context.Context, streams Streams) error {
	return c.send(ctx, streams, api.RefundRequest{Amount: money.Decimal(c.Amount), For: c.For, Why: c.why()})
}

type ordersRecordCommand struct {
	AfterSale
	Kind      call.MovementKind `required:"" enum:"refund,refund-failed,chargeback,chargeback-reversed" placeholder:"KIND" help:"One of ${enum}."`
	Amount    amount            `required:"" placeholder:"AMOUNT" help:"In the order's currency, without a sign."`
	Reference string            `required:"" placeholder:"TEXT" help:"The provider's name for it."`
}

func (ordersRecordCommand) Help() string {
	return `It calls nobody. A refund of the same amount as one that has failed is taken to be that one, made by hand.

Example:

  ordersaga orders record ORDER --kind chargeback --amount 39.20 --reference dp_81`
}

func (c *ordersRecordCommand) Run(ctx context.Context, streams Streams) error {
	return c.send(ctx, streams, api.TransactionReport{Kind: c.Kind, Amount: money.Decimal(c.Amount), Reference: c.Reference, Why: c.why()})
}
