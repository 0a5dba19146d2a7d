package order

import (
	"slices"
	"time"

	"ordersaga/internal/domain/account"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/saga"
)

// This file drives the requests that were admitted after checkout to their end.

// FollowUp returns what the request asks of the payment provider, or nil.
func (s *AfterSale) FollowUp() *saga.Step {
	switch {
	case s.Entry.Kind == account.Capture:
		return saga.Capture
	case s.Entry.Refund != nil && !s.Uncaptured && !s.Entry.Kind.AtProvider() && s.Entry.Kind != account.Correction:
		return saga.Refund
	}
	return nil
}

// Minor is the amount of the request's refund, capture or movement, in minor units.
func (s *AfterSale) Minor() int64 {
	if s.Entry.Amount != "" {
		return s.Entry.Amount.Decimal().Units
	}
	return s.Entry.Refund.Split().Total()
}

func (s *AfterSale) failed() bool {
	return s.Payment.Result == message.UndoRefused && s.Payment.Notice == nil
}

// MovesStock reports that inventory has a part in the request.
func (o *Order) MovesStock(sale *AfterSale) bool {
	return len(sale.Entry.Lines) > 0 && slices.Contains(o.Steps(), message.Inventory)
}

// AsksPayment reports that the request's follow-up has been asked for. A refund waits until the money is captured.
func (o *Order) AsksPayment(sale *AfterSale) bool {
	return sale.FollowUp() == saga.Capture || (sale.FollowUp() == saga.Refund && o.moneyIsTaken())
}

func (o *Order) underWay(sale *AfterSale) bool {
	unacknowledged := !sale.Acknowledged && (o.MovesStock(sale) || sale.Entry.Kind.AtProvider())
	return unacknowledged || o.awaitsPayment(sale)
}

func (o *Order) awaitsPayment(sale *AfterSale) bool {
	return o.AsksPayment(sale) && sale.Payment.Result != message.Undone && !sale.failed()
}

// awaitsRefund reports a refund in part that has yet to be paid or refused. A cancellation refunds only the rest, so it waits for these.
func (o *Order) awaitsRefund() bool {
	return slices.ContainsFunc(o.AfterSales, func(s AfterSale) bool { return s.FollowUp() == saga.Refund && o.awaitsPayment(&s) })
}

// SettlingSince is when the oldest refund, capture or move of stock began that is still under way, or the zero time.
func (o *Order) SettlingSince() time.Time {
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; sale.Entry != nil && len(sale.Journal) > 0 && o.underWay(sale) {
			return sale.Journal[0].Time
		}
	}
	return time.Time{}
}

// Settling reports that a refund, a capture or a move of stock is under way.
func (o *Order) Settling() bool { return !o.SettlingSince().IsZero() }

func (o *Order) about(sale *AfterSale, fact message.Fact, seq int) message.Message {
	subject := o.subject()
	subject.Part = sale.Part
	m := subject.Message(fact, seq)
	m.Entry = sale.Entry
	return m
}

func (o *Order) publishAbout(sale *AfterSale, fact message.Fact, now time.Time) []message.Message {
	fact.Time, fact.Actor = now, o.actor
	sale.Journal = append(sale.Journal, fact)
	return []message.Message{o.about(sale, fact, len(sale.Journal))}
}

// commandsOf returns all that the request asks of the other services. Each of them acts once, however often it is asked.
func (o *Order) commandsOf(sale *AfterSale, now time.Time) (commands []message.Message) {
	if o.MovesStock(sale) {
		commands = append(commands, o.about(sale, message.Fact{Type: message.MoveStock, Time: now, Actor: sale.Journal[0].Actor}, 1))
	}
	if sale.Entry.Kind.AtProvider() {
		commands = append(commands, o.about(sale, message.Fact{Type: message.RecordTransaction, Time: now}, 1))
	}
	return append(commands, o.askPayment(sale, now)...)
}

func (o *Order) askPayment(sale *AfterSale, now time.Time) []message.Message {
	if !o.AsksPayment(sale) {
		return nil
	}
	command := o.about(sale, message.Fact{Type: sale.FollowUp().Undo.Command, Time: now}, 1)
	command.Redrive, command.Reached, command.ProviderReference = o.Redrives, sale.reached(), sale.PaidAs
	return []message.Message{command}
}

func (s *AfterSale) reached() map[message.Step]int {
	if seq := s.Payment.LatestSeq(); seq > 0 {
		return map[message.Step]int{message.Payment: seq}
	}
	return nil
}

// receiveAfterSale takes in another service's fact about a request.
func (o *Order) receiveAfterSale(m *message.Message, now time.Time) Effect {
	var messages []message.Message
	switch sale := o.AfterSale(m.Part); {
	case sale == nil && m.Type == message.TransactionRecorded:
		messages = o.learnMovement(m, now)
	case sale == nil:
		return Effect{}
	case m.Type == message.StockMoved || m.Type == message.TransactionRecorded:
		if sale.Acknowledged {
			return Effect{}
		}
		sale.Acknowledged = true
	default:
		var news bool
		if messages, news = o.receiveFollowUp(sale, m, now); !news {
			return Effect{}
		}
	}
	o.noteProgress(now)
	return o.advance(now).after(messages)
}

func (o *Order) receiveFollowUp(sale *AfterSale, m *message.Message, now time.Time) (messages []message.Message, news bool) {
	step := sale.FollowUp()
	if step == nil {
		return nil, false
	}
	if sale.Payment, news = sale.Payment.With(step, m); !news {
		return nil, false
	}
	sale.Skipped = sale.Skipped || m.Type == step.Undo.Skipped
	switch {
	case m.Type == message.PartRefunded && sale.Payment.Result == message.Undone && !sale.Journal.Has(message.OrderRefunded):
		messages = o.publishAbout(sale, message.Fact{Type: message.OrderRefunded, ProviderReference: m.ProviderReference}, now)
	case m.Type == message.PaymentCaptured:
		messages = o.askPaymentWhere(func(other *AfterSale) bool { return other != sale }, now)
	case sale.failed():
		messages = o.offerFailuresToCancellation(now)
	}
	return append(messages, o.correctAccount(sale.Part, now)...), true
}

// offerFailuresToCancellation asks once more about the follow-ups that were refused, when the payment has been undone. That
// makes no call: the payment service only says whether the cancellation has taken their place.
func (o *Order) offerFailuresToCancellation(now time.Time) []message.Message {
	if o.Progress[message.Payment].Result != message.Undone {
		return nil
	}
	return o.askPaymentWhere((*AfterSale).failed, now)
}

func (o *Order) askPaymentWhere(picked func(*AfterSale) bool, now time.Time) (commands []message.Message) {
	for i := range o.AfterSales {
		if sale := &o.AfterSales[i]; picked(sale) {
			commands = append(commands, o.askPayment(sale, now)...)
		}
	}
	return commands
}

// redriveAfterSales says everything again about the requests that are under way, or for an operator about all of them.
// An operator also has those repeated that were refused.
func (o *Order) redriveAfterSales(byOperator bool, now time.Time) (messages []message.Message) {
	for i := range o.AfterSales {
		sale := &o.AfterSales[i]
		if !byOperator && !o.underWay(sale) {
			continue
		}
		for n, fact := range sale.Journal {
			messages = append(messages, o.about(sale, fact, n+1))
		}
		for _, command := range o.commandsOf(sale, now) {
			command.RetryRefused = byOperator && sale.Payment.Blocked() && o.mayRetryRefusals()
			messages = append(messages, command)
		}
	}
	return messages
}

func (o *Order) money(minor int64) money.Money {
	return money.Money{Minor: minor, Currency: o.Amount().Currency}
}
