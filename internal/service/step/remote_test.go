package step_test

import (
	"testing"
	"time"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/service"
	"ordersaga/internal/service/shipping"
	"ordersaga/internal/service/step"
	"ordersaga/test/rig/inprocess"
)

// carrier sends commands about one order straight to the shipping step, which is a Remote with nothing added.
// The order service does not know the order, and so sends no commands of its own.
type carrier struct {
	*inprocess.Shop
	order saga.Subject
}

func newCarrier(t *testing.T, options ...inprocess.Option) carrier {
	s := inprocess.New(t, options...)
	return carrier{s, saga.Subject{OrderID: "o1", Flow: message.Orchestration, Purchase: new(s.Parse(inprocess.Basket))}}
}

// command delivers the commands in one batch, and makes the calls that follow.
func (c carrier) command(types ...message.Type) {
	c.Helper()
	for _, command := range types {
		c.Send(c.order.Message(message.Fact{Type: command, Time: c.Now()}, 1))
	}
	c.Run()
}

func (c carrier) redrive(number int) {
	c.Helper()
	m := c.order.Message(message.Fact{Type: message.OrderRedriven, Time: c.Now()}, 1)
	m.Redrive, m.RetryRefused = number, true
	c.Send(m)
	c.Run()
}

func (c carrier) row() *step.Row {
	c.Helper()
	rows, err := shipping.Shipments.Find(c.Context(), c.Engine("shipping").Reader(), c.order.OrderID)
	if c.Must(err); len(rows) == 0 {
		c.Fatal("the step has no row")
	}
	return rows[0]
}

// has checks the row's state, and all the events that the step has published.
func (c carrier) has(state, events string) {
	c.Helper()
	c.Equal("the state", c.row().State, state)
	c.Equal("the events", c.Types(message.ShippingEvents), events)
}

func TestADuplicateCommandMakesNoSecondCallOrEvent(t *testing.T) {
	c := newCarrier(t)
	c.command(message.BookShipment, message.BookShipment)
	c.command(message.BookShipment)
	c.has("DONE", "[ShipmentBooked]")
	c.Equal("bookings", len(c.Provider.Requests(call.Book)), "1")
	c.Equal("a call is still scheduled", !c.row().Schedule.DueAt.IsZero(), "false")
}

func TestAnUndoThatComesFirstLeavesATombstoneThatStopsTheAction(t *testing.T) {
	c := newCarrier(t)
	c.command(message.CancelShipment)
	c.command(message.BookShipment)
	c.has("SKIPPED", "[ShipmentCancelled]")
	c.Equal("calls", len(c.Provider.Requests(call.Book))+len(c.Provider.Requests(call.Cancel)), "0")
}

func TestAnUndoNamesTheActionsReferenceAndHappensOnce(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Book, call.Outcome{Status: call.Done, Reference: "parcel-7"})
	c.command(message.BookShipment)
	c.command(message.CancelShipment)
	c.command(message.CancelShipment, message.BookShipment)
	c.has("UNDONE", "[ShipmentBooked ShipmentCancelled]")
	undos := c.Provider.Requests(call.Cancel)
	c.Equal("the undos and the first one's reference", []any{len(undos), undos[0].Reference}, "[1 parcel-7]")
}

func TestARefusalIsKeptAndNeedsNoUndo(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Book, inprocess.Refuse)
	c.command(message.BookShipment)
	c.Provider.Always(call.Book, inprocess.Accept)
	c.command(message.BookShipment, message.CancelShipment)
	c.has("REFUSED", "[ShipmentRefused]")
	c.Equal("effects", c.Provider.Effects("o1"), "[]")
}

func TestAnUndoDropsACallThatWasNeverSent(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Book, inprocess.Unreachable)
	c.command(message.BookShipment)
	c.Provider.Always(call.Book, inprocess.Accept)
	c.command(message.CancelShipment)
	c.Advance(inprocess.Tick)
	c.has("SKIPPED", "[ShipmentCancelled]")
	c.Equal("effects", c.Provider.Effects("o1"), "[]")
}

func TestAnUndoWaitsForTheOutcomeOfACallThatMayHaveArrived(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Book, inprocess.Unknown)
	c.command(message.BookShipment)
	c.command(message.CancelShipment)
	c.has("DOING", "[]")

	c.Provider.Always(call.Book, inprocess.Accept)
	c.Advance(inprocess.Tick)
	c.has("UNDONE", "[ShipmentBooked ShipmentCancelled]")
	bookings := c.Provider.Requests(call.Book)
	c.Equal("the keys, and the last booking's intent", []any{c.Provider.Keys(call.Book), bookings[len(bookings)-1].Intent}, "[1 abandon]")
}

func TestACallWithoutAnAnswerStallsOnceAndGoesOn(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Book, call.Outcome{Status: call.Unknown, Detail: "HTTP 502"})
	c.command(message.BookShipment)
	c.Advance(inprocess.StallAfter - inprocess.Tick)
	c.has("DOING", "[]")
	c.Advance(4 * inprocess.Tick)
	c.has("DOING", "[StepStalled]")
	c.Equal("the cause", c.Published(message.ShippingEvents)[0].Detail, "HTTP 502")

	c.Provider.Always(call.Book, inprocess.Accept)
	c.Advance(inprocess.Tick)
	c.has("DONE", "[StepStalled ShipmentBooked]")
}

func TestARedriveRepeatsTheFactsOnceAndEndsABackoff(t *testing.T) {
	c := newCarrier(t)
	c.command(message.BookShipment)
	c.Provider.Always(call.Cancel, call.Outcome{Status: call.Unknown, RetryAfter: time.Hour})
	c.command(message.CancelShipment)
	c.Provider.Always(call.Cancel, inprocess.Accept)
	c.redrive(1)
	c.redrive(1)
	c.has("UNDONE", "[ShipmentBooked ShipmentBooked ShipmentCancelled]")
}

func TestARefusedUndoIsRetriedUnderANewKey(t *testing.T) {
	c := newCarrier(t)
	c.Provider.Always(call.Cancel, inprocess.Refuse)
	c.command(message.BookShipment)
	c.command(message.CancelShipment)
	c.has("UNDO_REFUSED", "[ShipmentBooked ShipmentCancelRefused]")
	c.Provider.Always(call.Cancel, inprocess.Accept)
	c.redrive(1)
	c.Equal("the state, and the undo's keys", []any{c.row().State, c.Provider.Keys(call.Cancel)}, "[UNDONE 2]")
}

func carrierOfKind(kind string) inprocess.Option {
	return func(s *service.Settings) { s.Shipping.Kind = kind }
}

func TestASimulationNeverUndoesWhatARealProviderDid(t *testing.T) {
	c := newCarrier(t)
	c.command(message.BookShipment)
	c.Restart(carrierOfKind(step.Simulated))
	c.command(message.CancelShipment)
	c.Equal("the state, and the undos", []any{c.row().State, len(c.Provider.Requests(call.Cancel))}, "[UNDOING 0]")

	c.Restart(carrierOfKind(deployment.HTTP))
	c.Advance(inprocess.Tick)
	c.Equal("effects", c.Provider.Effects("o1"), "[book cancel]")
}

func TestARealProviderIsNeverAskedToUndoASimulation(t *testing.T) {
	c := newCarrier(t, carrierOfKind(step.Simulated))
	c.command(message.BookShipment)
	c.Restart(carrierOfKind(deployment.HTTP))
	c.command(message.CancelShipment)
	c.has("UNDONE", "[ShipmentBooked ShipmentCancelled]")
	c.Equal("undos", len(c.Provider.Requests(call.Cancel)), "0")
	for _, event := range c.Published(message.ShippingEvents) {
		c.Equal(string(event.Type)+" is marked as simulated", event.Simulated, "true")
	}
}
