package order_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"ordersaga/internal/domain/aftersale"
	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/cashier"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/order"
	"ordersaga/internal/domain/participant"
	"ordersaga/internal/domain/payment"
	"ordersaga/internal/domain/purchase"
)

func (d *desk) say(resolution order.Resolution) {
	word := order.ResolveRequest{Resolution: resolution}
	for _, choice := range d.order.Choices() {
		if choice.Resolution == resolution && word.Which == "" {
			word.Which = choice.Which
		}
	}
	must(0, d.resolve(word))
	d.deliverAll()
}

// answerOpenCall gives the newest operation's call an outcome that the desk's own provider never gives.
func (d *desk) answerOpenCall(outcome call.Outcome) {
	op := d.payments.Ledger.Latest(func(op *payment.Operation) bool { return d.payments.CallFor(op).Key != "" })
	id, request := op.ID(), d.payments.CallFor(op)
	d.onPayments(func(decision *cashier.Decision) { decision.Report(id, request, outcome) })
	d.deliverAll()
}

func oneUnit(kind aftersale.Kind) aftersale.Request {
	return aftersale.Request{Kind: kind, Lines: []aftersale.Units{{Line: 1, Quantity: 1}}}
}

// held is like hundred, but its money is only captured with its first parcel.
func held() *desk {
	bought := hundred(message.Choreography).order.Purchase
	bought.CaptureMode, bought.DispatchMode = purchase.OnDispatch, purchase.OnReport
	return newDesk(bought, message.Choreography)
}

func TestAVouchedRefundThatFailsAtTheProviderIsOwedAgain(t *testing.T) {
	d := hundred(message.Choreography)
	must(d.ask(refund(30)))
	d.refuseAll()
	d.say(order.Refunded)
	d.happen(call.MovementRefund, 3000)
	d.fail(0)
	d.deliverAll()
	expect(t, "the question", d.order.Attention, "the customer has got nothing")
	d.say(order.SameRefund)
	expect(t, "the flag", d.order.Attention, "owed 30.00 USD")
}

func TestAVouchedCallThatTurnsOutToHaveFailedIsAskedAbout(t *testing.T) {
	d := hundred(message.Choreography)
	must(d.ask(refund(30)))
	d.deliverAll()
	op := &d.payments.Ledger[1]
	d.sent[d.payments.CallFor(op).Key] = 3000
	d.onPayments(func(decision *cashier.Decision) { decision.Stall(op.ID(), "") })
	d.deliverAll()
	d.say(order.Refunded)
	d.answerOpenCall(call.Outcome{Status: call.Refused, Reference: "re_1"})
	d.say(order.SameRefund)
	expect(t, "the flag", d.order.Attention, "owed 30.00 USD")
}

func TestARefundThatIsSeparateFromOneTransferMayStillBeAnother(t *testing.T) {
	d := hundred(message.Choreography)
	for range 2 {
		must(d.ask(refund(30)))
		d.refuseAll()
		d.say(order.Refunded)
	}
	d.happen(call.MovementRefund, 3000)
	d.deliverAll()
	d.say(order.SeparateRefund)
	d.say(order.SameRefund)
	expect(t, "the order", fmt.Sprint(d.order.Worth(), " ", d.net(), d.order.Attention, "."), "4000 {4000 800}.")
}

func TestTheJournalsTaxIsCorrectedOnceTheShopHoldsJustTheWorth(t *testing.T) {
	bought := hundred(message.Choreography).order.Purchase
	bought.Items = append(bought.Items, purchase.Line{SKU: "UNTAXED", Quantity: 1, UnitPrice: dollars(100)})
	bought.Total, bought.DispatchMode = dollars(200), purchase.OnBooking
	d := newDesk(bought, message.Choreography)
	d.happen(call.MovementChargeback, 20000)
	d.deliverAll()
	must(d.ask(aftersale.Request{Kind: aftersale.Return, Lines: []aftersale.Units{{Line: 2, Quantity: 1}}}))
	d.happen(call.MovementChargebackReversed, 20000)
	d.happen(call.MovementRefund, 10000)
	d.finish()
	last := d.journal[len(d.journal)-1]
	expect(t, "the journal", fmt.Sprint(d.net(), " ", last.Kind, " ", last.Amount), "{10000 2000} tax-correction {0 1000}")
}

func TestAReturnsFeeIsRefundedWithItsTax(t *testing.T) {
	d := hundred(message.Choreography)
	if d.order.DispatchMode == purchase.OnReport {
		must(d.ask(aftersale.Request{Kind: aftersale.Shipment}))
	}
	returned := oneUnit(aftersale.Return)
	returned.Fee = money.Given(dollars(10))
	must(d.ask(returned))
	must(d.ask(aftersale.Request{Kind: aftersale.Refund, For: purchase.Fee}))
	d.finish()
	expect(t, "the worth and the journal", fmt.Sprint(d.order.Account().Worth(), " ", d.net()), "{4000 0 0 1000} {5000 1000}")
}

func TestAHoldWhoseCaptureWasRefusedStaysFlaggedUntilItIsReleased(t *testing.T) {
	d := held()
	must(d.ask(oneUnit(aftersale.Shipment)))
	d.refuseAll()
	must(d.ask(refund(100)))
	expect(t, "the flag", d.order.Attention, "still on hold")
	d.retry()
	d.finish()
	expect(t, "the hold and the flag", fmt.Sprint(d.order.Balance().Hold, d.order.Attention, "."), "0.")
}

func TestARefundComesOffALowCaptureBeforeItTakesMoney(t *testing.T) {
	d := held()
	must(d.ask(oneUnit(aftersale.Shipment)))
	d.deliverAll()
	d.answerOpenCall(call.Outcome{Status: call.Done, Reference: "ch", Amount: money.Given(dollars(20))})
	admission := must(d.ask(refund(80)))
	expect(t, "the payout, what is due and the flag", fmt.Sprint(admission.Plan.Payout(), d.order.Balance().Due, d.order.Attention, "."), "0 0.")
}

func TestAReversalThatOvertakesItsChargebackIsNotOwedToTheCustomer(t *testing.T) {
	d := hundred(message.Choreography)
	d.happen(call.MovementChargeback, 4000)
	d.toOrder = nil
	d.happen(call.MovementChargebackReversed, 4000)
	d.deliverAll()
	if owed := d.order.Balance().Owed(); owed != 0 {
		t.Errorf("the shop owes %d", owed)
	}
}

func TestAChargebackThatOvertakesItsChargeMustBeSentAgain(t *testing.T) {
	d := hundred(message.Choreography)
	d.payments.State, d.payments.Reference, d.payments.Ledger = participant.Doing, "", cashier.CheckoutOf(d.payments.Purchase)
	d.onPayments(func(decision *cashier.Decision) {
		notice := call.Notice{Reference: "ch", Movements: []call.Movement{d.movement(call.MovementChargeback, "dp", 4000)}}
		if err := decision.Notice(notice); !errors.Is(err, cashier.ErrTooEarly) {
			t.Errorf("got %v", err)
		}
	})
}

func TestMoneyThatWasGotPastTheProviderIsNotRefundedByIt(t *testing.T) {
	for reference, paidOut := range map[string]int64{"": 0, "captured-there": 5000} {
		d := held()
		must(d.ask(aftersale.Request{Kind: aftersale.Shipment}))
		d.refuseAll()
		must(0, d.resolve(order.ResolveRequest{Resolution: order.Charged, Reference: reference}))
		d.taken = 10000
		d.finish()
		must(d.ask(oneUnit(aftersale.Return)))
		if d.finish(); d.paidOut != paidOut {
			t.Errorf("with the reference %q, the provider has paid %d", reference, d.paidOut)
		}
		if reference == "" {
			expect(t, "the flag", d.order.Attention, "owed 50.00 USD, and no refund of that has been sent (the provider never got this payment")
		}
	}
}

// paidByTransfer returns an order whose capture was refused, and whose customer has then paid past the provider.
func paidByTransfer() *desk {
	d := held()
	must(d.ask(aftersale.Request{Kind: aftersale.Shipment}))
	d.refuseAll()
	must(0, d.resolve(order.ResolveRequest{Resolution: order.Charged}))
	d.finish()
	return d
}

func TestACaptureAtTheProviderAfterAPaymentByHandIsPutToAPerson(t *testing.T) {
	for answer, want := range map[order.Resolution]string{order.SamePayment: "10000 paid, 0 due", order.SeparatePayment: "20000 paid, -10000 due"} {
		d := paidByTransfer()
		for range 2 {
			d.onPayments(func(decision *cashier.Decision) {
				must(0, decision.Notice(call.Notice{Reference: d.payments.Reference, Captured: new(d.order.Amount())}))
			})
			d.deliverAll()
		}
		expect(t, "the question", fmt.Sprint(d.order.Resolutions()), "[same-payment separate-payment]")
		d.say(answer)
		b := d.order.Balance()
		expect(t, string(answer), fmt.Sprintf("%d paid, %d due, flagged %t", b.Paid, b.Due, d.order.Attention != ""), fmt.Sprint(want, ", flagged ", b.Due < 0))
	}
}

func TestALostCaptureIsNotRecordedAgainBesideAPaymentByHand(t *testing.T) {
	for answer, paid := range map[order.Resolution]string{order.SamePayment: "10000", order.SeparatePayment: "14000"} {
		d := paidByTransfer()
		d.order.NoteLostMovements([]order.LostMovement{lost(call.MovementCharge, d.payments.Reference, 40)}, d.tick())
		d.onPayments(func(decision *cashier.Decision) {
			captured := d.movement(call.MovementCharge, "", 4000).Amount
			must(0, decision.Notice(call.Notice{Reference: d.payments.Reference, Captured: &captured}))
		})
		d.deliverAll()
		expect(t, "the question", fmt.Sprint(d.order.Resolutions()), "[same-payment separate-payment]")
		d.say(answer)
		expect(t, string(answer), fmt.Sprint(d.order.Balance().Paid, d.order.LostMovements), paid+" []")
	}
}

func TestAPaymentByHandThatCrossesACaptureAtTheProviderIsPutToAPerson(t *testing.T) {
	for answer, paid := range map[order.Resolution]int64{order.SamePayment: 10000, order.SeparatePayment: 20000} {
		d := held()
		must(d.ask(aftersale.Request{Kind: aftersale.Shipment}))
		d.refuseAll()
		must(0, d.resolve(order.ResolveRequest{Resolution: order.Charged}))
		d.onPayments(func(decision *cashier.Decision) {
			must(0, decision.Notice(call.Notice{Reference: d.payments.Reference, Captured: new(d.order.Amount())}))
		})
		d.deliverAll()
		if d.say(answer); d.order.Balance().Paid != paid {
			t.Errorf("after %s the order has %+v", answer, d.order.Balance())
		}
	}
}

func TestARefundThatIsKnownOnlyByItsReferenceCanStillFail(t *testing.T) {
	d := hundred(message.Choreography)
	notify := func() (err error) {
		d.onPayments(func(decision *cashier.Decision) {
			err = decision.Notice(call.Notice{Reference: d.payments.Reference, Operation: call.Refund, Status: call.Refused, Part: "lost", FailedRefund: "re_1"})
		})
		return err
	}
	if err := notify(); !errors.Is(err, cashier.ErrTooEarly) {
		t.Errorf("before the refund is in the books, the notice gets %v", err)
	}
	d.tell(d.movement(call.MovementRefund, "re_1", 3000))
	d.deliverAll()
	must(0, notify())
	if d.deliverAll(); d.order.Balance().Refunded != 0 || d.order.Attention == "" {
		t.Errorf("the order has %+v, and says %q", d.order.Balance(), d.order.Attention)
	}
}

func TestAChargebackOfMoneyThatARefusedRefundWaitsForHasItsTax(t *testing.T) {
	d := hundred(message.Choreography)
	must(d.ask(refund(90)))
	d.refuseAll()
	d.happen(call.MovementChargeback, 8000)
	if d.finish(); d.payments.Ledger.Net() != (payment.Amount{Minor: 2000, Tax: 400}) {
		t.Errorf("the shop is left with %+v", d.payments.Ledger.Net())
	}
}

func TestACaptureAtTheProviderIsNotLostBehindARefusedCall(t *testing.T) {
	d := held()
	must(d.ask(aftersale.Request{Kind: aftersale.Shipment}))
	d.deliverAll()
	notify := func() (err error) {
		d.onPayments(func(decision *cashier.Decision) {
			err = decision.Notice(call.Notice{Reference: d.payments.Reference, Captured: new(d.order.Amount())})
		})
		return err
	}
	if err := notify(); !errors.Is(err, cashier.ErrTooEarly) {
		t.Errorf("while the capture is under way, the notice gets %v", err)
	}
	d.refuseAll()
	must(0, notify())
	if d.deliverAll(); d.order.Balance().Paid != 10000 || d.order.Attention != "" {
		t.Errorf("the order has %+v, and says %q", d.order.Balance(), d.order.Attention)
	}
}

// payByHandInDoubt has a person pay a refund whose call has had no answer, at a provider that cannot void it. It returns that call.
func payByHandInDoubt(d *desk, reference string) (id string, unanswered call.Request) {
	must(d.ask(refund(3)))
	d.deliverAll()
	id = d.payments.Ledger[len(d.payments.Ledger)-1].ID()
	unanswered = d.payments.CallFor(d.payments.Ledger.Find(id))
	d.sent[unanswered.Key] = 300
	d.onPayments(func(decision *cashier.Decision) { decision.Stall(id, "no answer") })
	d.deliverAll()
	must(0, d.resolve(order.ResolveRequest{Resolution: order.Refunded, Reference: reference}))
	d.deliverAll()
	void := d.payments.CallFor(d.payments.Ledger.Find(id))
	d.onPayments(func(decision *cashier.Decision) { decision.Report(id, void, call.Outcome{Status: call.Unsupported}) })
	d.deliverAll()
	return id, unanswered
}

func TestARefundIsRecheckedIfItsSuccessIsOlderThanALaterCall(t *testing.T) {
	d := newDesk(awaitingDispatch(10, purchase.Immediately).Purchase, message.Choreography)
	id, unanswered := payByHandInDoubt(d, "")
	d.onPayments(func(decision *cashier.Decision) {
		decision.Report(id, unanswered, call.Outcome{Status: call.Done, Reference: "re_1"})
	})
	if next := d.payments.CallFor(d.payments.Ledger.Find(id)); next.Intent != call.Recheck {
		t.Errorf("the next call is %+v", next)
	}
}

func TestADoubtNamesItsRefundIfTheOrderHasSeveral(t *testing.T) {
	d := newDesk(awaitingDispatch(10, purchase.Immediately).Purchase, message.Choreography)
	must(d.ask(refund(1)))
	d.finish()
	payByHandInDoubt(d, "")
	if want := "This is about the refund " + d.order.Refunds()[1].ID + "."; !strings.Contains(d.order.Attention, want) {
		t.Errorf("the flag is %q", d.order.Attention)
	}
}

func TestARetrySendsNoRefundWhileAnEarlierAttemptIsInDoubt(t *testing.T) {
	d := newDesk(awaitingDispatch(10, purchase.Immediately).Purchase, message.Choreography)
	payByHandInDoubt(d, "unasked-0")
	d.happen(call.MovementRefund, 300)
	d.fail(0)
	d.deliverAll()
	d.retry()
	d.deliverAll()
	for _, op := range d.payments.Ledger {
		if request := d.payments.CallFor(&op); request.Key != "" && request.Intent == call.Perform {
			t.Errorf("%s is sent, and the flag is %q", request.Key, d.order.Attention)
		}
	}
}

func TestRefundsAtTheProviderThatArriveTogetherEachLowerTheWorthForThemselves(t *testing.T) {
	d := hundred(message.Choreography)
	must(d.ask(refund(60)))
	d.refuseAll()
	must(0, d.resolve(order.ResolveRequest{Resolution: order.Refunded, Reference: "unasked-0"}))
	d.unasked = []call.Movement{d.movement(call.MovementRefund, "unasked-0", 6000)}
	d.happen(call.MovementRefund, 4000)
	for d.deliver(false) {
		if refunded := d.order.Balance().Refunded; refunded != 10000 {
			t.Fatalf("the order shows %d as refunded", refunded)
		}
	}
	if b := d.order.Balance(); b.Worth != 0 || b.Due != 0 || d.order.Attention != "" {
		t.Errorf("the balance is %+v, and the flag is %q", b, d.order.Attention)
	}
}
