package orders_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/service/orders"
	"ordersaga/test/rig/inprocess"
)

// of returns units that are given as pairs of a line and a quantity. If they come back, they are restocked.
func of(pairs ...int) (units []aftersale.Units) {
	for i := 0; i < len(pairs); i += 2 {
		units = append(units, aftersale.Units{Line: pairs[i], Quantity: int64(pairs[i+1]), Restock: true})
	}
	return units
}

func drop(pairs ...int) aftersale.Request {
	return aftersale.Request{Kind: aftersale.Cancellation, Lines: of(pairs...)}
}

func moveTo(address string) aftersale.Request {
	return aftersale.Request{Kind: aftersale.AddressChange, Address: json.RawMessage(`"` + address + `"`)}
}

var (
	shipAll  = aftersale.Request{Kind: aftersale.Shipment}
	pick     = aftersale.Request{Kind: aftersale.Picking}
	stopPick = aftersale.Request{Kind: aftersale.PickingStopped}
	toOld    = inprocess.BasketWith(`"shippingAddress":"Old Road"`)
)

// ask sends a request under a new key without running the services, and returns its refusal.
func ask(s *inprocess.Shop, id string, request aftersale.Request) error {
	_, _, err := s.Orders.Admit(s.Context(), id, rand.Text(), request, "")
	return err
}

func refusedWith(s *inprocess.Shop, err error, words string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		s.Errorf("got the refusal %v, want one with %q", err, words)
	}
}

// liveParcels spells the bookings that the carrier has accepted and not cancelled, such as `["Old Road" 2×A]`.
func liveParcels(s *inprocess.Shop, id string) (parcels []string) {
	cancelled := map[string]bool{}
	for _, request := range s.Provider.Accepted(id, call.Cancel) {
		cancelled[request.Reference] = true
	}
	for _, request := range s.Provider.Accepted(id, call.Book) {
		parcel := string(request.Purchase.ShippingAddress)
		for _, item := range request.Purchase.Items {
			parcel += fmt.Sprintf(" %d×%s", item.Quantity, item.SKU)
		}
		if !cancelled[inprocess.ReferenceOf(request)] {
			parcels = append(parcels, strings.TrimSpace(parcel))
		}
	}
	return parcels
}

func TestCancelledUnitsAreRefundedAndSoldAgainAlsoAfterAPartHasShipped(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.TaxedBasket)
		s.Report(id, aftersale.Request{Kind: aftersale.Shipment, Lines: of(1, 2)})
		refusedWith(s, ask(s, id, drop(1, 2)), "line 1 (A) has 1 left to cancel, and units that have shipped can be returned")
		s.Report(id, drop(1, 1, 2, 1))
		s.Equal("the order", []any{s.Status(id), s.Order(id).Dispatch(), s.Journal(id)}, "[FULFILLED COMPLETE [charge 39.20 refund -15.54]]")
		s.Equal("on sale", []any{s.Available("A"), s.Available("B"), s.Provider.Keys(call.NotifyChanged)}, "[98 100 1]")
		s.Settled()
	}, inprocess.ReportedDispatch)
}

func TestAnOrderWithNothingLeftIsCancelledAndItsChargesGoBackAsPreviewed(t *testing.T) {
	for last, status := range map[aftersale.Kind]string{aftersale.Cancellation: "CANCELLED REQUESTED", aftersale.Shortage: "CANCELLED OUT_OF_STOCK"} {
		inprocess.EachFlow(t, func(s *inprocess.Shop) {
			id, rest := s.Buy(inprocess.TaxedBasket), aftersale.Request{Kind: last, Lines: of(2, 1)}
			s.Report(id, drop(1, 3))
			preview, err := s.Orders.DryRun(s.Order(id), rest, "")
			s.Must(err)
			s.Equal("the preview", []any{preview.Cancels, preview.Amount, preview.Tax}, "[true 10.91 0.80]")
			s.Report(id, rest)
			s.Equal("the order", []any{s.Status(id), s.Journal(id)[2:], liveParcels(s, id)}, "["+status+" [refund -6.11 refund -4.80] []]")
			s.Equal("net", s.Settled().Net, "map[USD:0.00]")
		}, inprocess.ReportedDispatch)
	}
}

func TestAHoldSurvivesADecreaseAndIsReleasedWhenNothingIsLeft(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		kept, emptied := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
		s.Report(kept, drop(1, 1))
		s.Equal("after the decrease", payments(s, kept), "[default 20.00 HELD]")
		s.Report(kept, shipAll)
		s.Equal("after dispatch", []any{s.Provider.Effects(kept), s.Journal(kept)}, "[[authorize book capture] [charge 10.00]]")
		s.Report(emptied, drop(1, 2))
		s.Equal("the emptied order", []any{s.Status(emptied), s.Provider.Effects(emptied)}, "[CANCELLED REQUESTED [authorize book cancel release]]")
		s.Settled()
	}, inprocess.ReportedDispatch, inprocess.CaptureOnDispatch)
}

func TestUnitsThatCountedAsDispatchedOnBookingCannotBeChanged(t *testing.T) {
	s := inprocess.New(t)
	id := s.Buy(inprocess.Basket)
	for _, request := range []aftersale.Request{drop(1, 1), moveTo("New Street"), pick} {
		refusedWith(s, ask(s, id, request), "all units counted as dispatched on booking")
	}
}

func TestPickingAndAChangeHaveOneWinner(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	picked, cancelled := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
	s.Must(ask(s, picked, pick))
	_, err := s.Orders.ActOn(s.Context(), orders.Cancel(""), picked)
	for _, refusal := range []error{err, ask(s, picked, drop(1, 1)), ask(s, picked, moveTo("New Street")), ask(s, picked, add("B", 1, ""))} {
		refusedWith(s, refusal, "have the warehouse stop picking first")
	}
	s.Equal("the dispatch", s.Order(picked).Dispatch(), "PICKING")
	s.Report(picked, stopPick)
	s.Report(picked, drop(1, 1))

	_, err = s.Orders.ActOn(s.Context(), orders.Cancel(""), cancelled)
	s.Must(err)
	s.Refused("picking after the cancellation", ask(s, cancelled, pick), order.ErrUnfitting)
	s.Equal("orders", s.Settled().Orders, "map[CANCELLED:1 FULFILLED:1]")
}

func TestADelayedCopyOfStopDoesNotEndALaterPicking(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	for _, step := range []struct {
		key     string
		request aftersale.Request
	}{{"stop", stopPick}, {"pick", pick}, {"stop", stopPick}} {
		_, _, err := s.Orders.Admit(s.Context(), id, step.key, step.request, "")
		s.Must(err)
	}
	s.Equal("the dispatch", s.Order(id).Dispatch(), "PICKING")
}

func TestAnotherAddressHasTheUnitsThatAreLeftBookedAgain(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(toOld)
		s.Report(id, drop(1, 1))
		change := s.Report(id, moveTo("New Street"))
		o := s.Order(id)
		s.Equal("the addresses", []string{string(o.Address()), string(o.ShippingAddress)}, `["New Street" "Old Road"]`)
		s.Equal("the carrier", []any{s.Provider.Effects(id), liveParcels(s, id)}, `[[charge book refund cancel book] ["New Street" 1×A]]`)
		s.Equal("the same address again", s.Report(id, moveTo("New Street")), change)
		s.Act(id, orders.Cancel(""))
		s.Equal("after a cancellation", []any{s.Status(id), liveParcels(s, id), s.Provider.Keys(call.Cancel)}, "[CANCELLED REQUESTED [] 2]")
		s.Settled()
	}, inprocess.ReportedDispatch)
}

func TestTheOldAddressStandsIfTheCarrierRefuses(t *testing.T) {
	refuseNew := func(request call.Request) call.Outcome {
		if strings.Contains(string(request.Purchase.ShippingAddress), "New") {
			return call.Outcome{Status: call.Refused, Detail: "no such street"}
		}
		return inprocess.Accept
	}
	for name, c := range map[string]struct {
		operation   call.Operation
		answer      func(call.Request) call.Outcome
		flag, after string
	}{
		"the cancellation": {call.Cancel, func(call.Request) call.Outcome { return inprocess.Refuse }, "refused to cancel", `["Old Road" 2×A]`},
		"the new booking":  {call.Book, refuseNew, "(no such street)", `["Old Road" 2×A]`},
	} {
		t.Run(name, func(t *testing.T) {
			s := inprocess.New(t, inprocess.ReportedDispatch)
			id := s.Buy(toOld)
			s.Provider.Script(c.operation, c.answer)
			s.Report(id, moveTo("New Street"))
			o := s.Order(id)
			s.Equal("the order", []any{string(o.Address()), o.AddressChanges()[0].Status, strings.Contains(o.Attention, c.flag)}, `["Old Road" FAILED true]`)
			s.Equal("the parcels", liveParcels(s, id), c.after)
			s.Resolve(id, order.Acknowledged)
			s.Equal("afterwards", []any{s.Status(id), s.Provider.Keys(call.NotifyChangeFailed)}, "[FULFILLED 1]")
			s.Settled()
		})
	}
}

func TestAChangeOfAddressAndADispatchHaveOneWinner(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	moved, shipped := s.Buy(toOld), s.Buy(toOld)
	s.Must(ask(s, moved, moveTo("New Street")))
	refusedWith(s, ask(s, moved, shipAll), "Its address is being changed")
	s.Must(ask(s, shipped, shipAll))
	refusedWith(s, ask(s, shipped, moveTo("New Street")), "0 units are left to ship")
	s.Run()
	s.Equal("the parcels", []any{liveParcels(s, moved), liveParcels(s, shipped)}, `[["New Street" 2×A] ["Old Road" 2×A]]`)
	s.Equal("the order whose parcel may have left", s.Order(moved).Resolutions(), "[shipped not-shipped]")
}

func TestABookingThatAPersonHasGivenUpIsCancelledIfItSucceedsAfterAll(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(toOld)
	s.Provider.Always(call.Book, inprocess.Unknown)
	s.Report(id, moveTo("New Street"))
	s.Advance(inprocess.StallAfter + inprocess.Tick)
	s.Equal("the resolutions", s.Order(id).Resolutions(), "[booked not-booked]")
	s.Resolve(id, "not-booked")
	s.Provider.Always(call.Book, inprocess.Accept)
	s.Advance(2 * inprocess.Tick)
	s.Equal("the parcels", []any{liveParcels(s, id), s.Order(id).AddressChanges()[0].Status}, `[["Old Road" 2×A] FAILED]`)
}

func TestErasureReachesOldAddresses(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(toOld)
		s.Report(id, moveTo("Second Road"))
		s.Report(id, moveTo("Third Road"))
		s.Report(id, add("B", 1, "card of Road"))
		s.Report(id, shipAll)
		s.Equal("the tables with an address", s.TablesWith("Road"), "[documents notifications orders payments reservations shipments]")
		_, err := s.Orders.EraseCustomer(s.Context(), "bob")
		s.Must(err)
		s.Run()
		s.Rewind()
		s.Settled()
		s.Equal("the tables with an address afterwards", s.TablesWith("Road"), "[]")
	}, inprocess.ReportedDispatch)
}

func TestAnAnnouncedReturnMovesNothingUntilItsUnitsArrive(t *testing.T) {
	inprocess.EachFlow(t, func(s *inprocess.Shop) {
		id := s.Buy(inprocess.TaxedBasket)
		announced := s.Report(id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 3), Expected: true})
		expected, err := s.Orders.CountExpectingReturns(s.Context())
		s.Equal("once announced", []any{s.Journal(id), s.Available("A"), expected, err}, "[[charge 39.20] 97 1 <nil>]")
		refusedWith(s, ask(s, id, aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1)}), "need a receipt for that return")

		receipt := aftersale.Request{Kind: aftersale.ReturnReceipt, Of: announced, Lines: of(1, 2), Fee: "1"}
		receipt.Lines[0].Damaged = 1
		for _, replay := range []bool{false, true} {
			_, replayed, err := s.Orders.Admit(s.Context(), id, "receipt", receipt, "")
			s.Equal("the receipt is a repeat", []any{replayed, err}, fmt.Sprint([]any{replay, nil}))
		}
		refusedWith(s, ask(s, id, receipt), "line 1 (A) has 1 left to receive")
		s.Report(id, aftersale.Request{Kind: aftersale.ReturnReceipt, Of: announced, Close: true})
		view := s.Order(id).Returns()[0]
		s.Equal("once closed", []any{view.Status, view.Amount, s.Journal(id), s.Available("A")}, "[CLOSED 17.86 [charge 39.20 refund -17.86] 98]")
		s.Equal("what the customer has", s.Order(id).Account().Lines[0].Returnable(), "1")
		s.Settled()
	})
}

func TestTheIDOfAnotherOrdersReturnIsUnknownEvenIfItHasTheSameKey(t *testing.T) {
	s := inprocess.New(t)
	one, other := s.Buy(inprocess.Basket), s.Buy(inprocess.Basket)
	var announced string
	for _, id := range []string{one, other} {
		var err error
		announced, _, err = s.Orders.Admit(s.Context(), id, "key", aftersale.Request{Kind: aftersale.Return, Lines: of(1, 1), Expected: true}, "")
		s.Must(err)
	}
	s.Refused("the receipt", ask(s, one, aftersale.Request{Kind: aftersale.ReturnReceipt, Of: announced, Lines: of(1, 1)}), aftersale.ErrNoEntry)
}

func TestATrackingNumberIsAddedAndTheCarrierStays(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(inprocess.Basket)
	shipment := s.Report(id, aftersale.Request{Kind: aftersale.Shipment, Carrier: "DPD"})
	s.Report(id, aftersale.Request{Kind: aftersale.Tracking, Of: shipment, TrackingNumber: "155"})
	shown := s.Order(id).Reports(aftersale.Shipment)
	s.Equal("the shipments", []any{len(shown), shown[0].Carrier, shown[0].TrackingNumber}, "[1 DPD 155]")
	s.Settled()
}

func TestUnitsWithoutAParcelCannotLeaveUntilTheyAreBookedAgain(t *testing.T) {
	for name, repair := range map[string]orders.Action{
		"by a retry": orders.Retry(""), "by hand": orders.Resolve(order.ResolveRequest{Resolution: order.Booked, Reference: "label"}),
	} {
		t.Run(name, func(t *testing.T) {
			s := inprocess.New(t, inprocess.ReportedDispatch)
			id := s.Buy(toOld)
			s.Provider.Always(call.Book, inprocess.Refuse)
			s.Report(id, moveTo("New Street"))
			s.Resolve(id, order.Acknowledged)
			s.Equal("without a parcel", []any{s.Order(id).Dispatch(), s.Order(id).Resolutions()}, "[BLOCKED [booked]]")
			s.Provider.Always(call.Book, inprocess.Accept)
			s.Act(id, repair)
			s.Equal("afterwards", []any{s.Status(id), s.Order(id).Dispatch(), s.Order(id).Bookings.Live()}, "[FULFILLED NONE [again-1-2]]")
			s.Equal("the carrier has booked it", len(liveParcels(s, id)) == 1, fmt.Sprint(name == "by a retry"))
			s.Settled()
		})
	}
}

func TestAParcelThatHasLeftIsNotCancelledForAnotherAddress(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	id := s.Buy(toOld)
	s.Report(id, aftersale.Request{Kind: aftersale.Shipment, Lines: of(1, 1)})
	s.Report(id, moveTo("New Street"))
	s.Report(id, moveTo("Third Way"))
	s.Equal("the parcels", liveParcels(s, id), `["Old Road" 2×A "Third Way" 1×A]`)
	s.Settled()
}

func TestIfTheCarrierCancelsOnlyOneOfTwoParcelsThatOneIsBookedAgain(t *testing.T) {
	for _, options := range [][]inprocess.Option{nil, {inprocess.ReportedDispatch}} {
		s := inprocess.New(t, options...)
		id := s.Buy(toOld)
		s.Report(id, add("B", 1, ""))
		s.Provider.Script(call.Cancel, func(request call.Request) call.Outcome {
			return map[bool]call.Outcome{true: inprocess.Accept, false: inprocess.Refuse}[request.PartID == ""]
		})
		s.Act(id, orders.Cancel(""))
		s.Equal("after the refusal", []any{s.Order(id).Status, liveParcels(s, id)}, `[FULFILLED ["Old Road" 1×B "Old Road" 2×A]]`)
		s.Provider.Always(call.Cancel, inprocess.Accept)
		s.Act(id, orders.Retry(""))
		s.Equal("after a retry", []any{s.Status(id), liveParcels(s, id)}, "[CANCELLED REQUESTED []]")
		s.Settled()
	}
}

func TestANoteDoesNotCancelAnOrderThatWasWhollyShortBeforeTheUpgrade(t *testing.T) {
	s := inprocess.New(t, inprocess.ReportedDispatch)
	o, now := s.Order(s.Buy(inprocess.Basket)), time.Now()
	if _, _, err := o.Admit("short", aftersale.Request{Kind: aftersale.Shortage, Lines: of(1, 2)}, "", now); err != nil {
		t.Fatal(err)
	}
	o.DeferredCancel = nil // Format 2 did not cancel such an order.
	if _, err := o.AddNote("The customer has called.", now); err != nil {
		t.Fatal(err)
	}
	o.Resume(now)
	s.Equal("the order", []any{o.Status, o.Worth(), o.DeferredCancel == nil}, "[FULFILLED 0 true]")
}

func TestAnOrderWhoseUnitsAreShortWithoutARefundIsCancelledOnceItHasBeenRefunded(t *testing.T) {
	for _, refund := range []aftersale.Request{{Kind: aftersale.Refund, Amount: "20"}, {Kind: aftersale.ProviderRefund, Amount: "20", Reference: "re_1"}} {
		s := inprocess.New(t, inprocess.ReportedDispatch)
		id := s.Buy(inprocess.Basket)
		s.Report(id, aftersale.Request{Kind: aftersale.Shortage, Lines: of(1, 2), KeepMoney: true})
		s.Equal("before the refund", s.Status(id), "FULFILLED")
		s.Report(id, refund)
		s.Equal("after it", []any{s.Status(id), s.Journal(id), liveParcels(s, id)}, "[CANCELLED OUT_OF_STOCK [charge 20.00 refund -20.00] []]")
		s.Settled()
	}
}
