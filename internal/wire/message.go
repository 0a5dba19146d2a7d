// Package wire owns the JSON of orders and messages, and checks all of it that comes from outside.
package wire

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/domain/money"
	"ordersaga/internal/domain/purchase"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/domain/validate"
)

// maxDetailBytes bounds the free text of a message.
const maxDetailBytes = 4096

// maxBrackets is as deep as the standard library lets JSON nest.
const maxBrackets = 10_000

// unmarshal reads JSON from outside. The fast decoder recurses without a limit, so text that
// could nest deeply goes to the standard one.
func unmarshal[T any](data []byte, into *T) error {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return stdjson.Unmarshal(data, into)
	}
	return json.Unmarshal(data, into)
}

// flat is a message with its purchase. Both are embedded by value, since the encoder misreads
// omitempty behind an embedded pointer.
type flat struct {
	message.Message
	purchase.Purchase
}

func (f *flat) message() *message.Message {
	if f.CustomerID != "" || f.Items != nil {
		f.Message.Purchase = &f.Purchase
	}
	return &f.Message
}

var flats = sync.Pool{New: func() any { return new(flat) }}

// AppendMessage appends a message as one line of flat JSON, without the line's end.
func AppendMessage(buffer []byte, m *message.Message) ([]byte, error) {
	if m.Purchase == nil {
		return json.Append(buffer, m, 0)
	}
	f := flats.Get().(*flat)
	defer flats.Put(f)
	f.Message, f.Purchase = *m, *m.Purchase
	saysHowToPay := len(m.Payments) > 0 || m.PayWithin != "" || m.ReturnURL != "" || m.History != nil // A reader that ignored these would charge wrongly.
	saysHowToTax := m.HasRates() || m.TaxCountry != "" || m.BuyerTaxID != ""
	if m.Items == nil || saysHowToPay || saysHowToTax ||
		slices.ContainsFunc(m.Charges, func(charge purchase.Charge) bool { return charge.For != "" }) {
		f.Format = max(f.Format, message.Format)
	}
	return json.Append(buffer, f, 0)
}

// ReadMessage reads, without checking it, what AppendMessage wrote. The message keeps the bytes.
func ReadMessage(line []byte) (*message.Message, error) {
	var f flat
	_, err := json.Parse(line, &f, json.ZeroCopy)
	m := f.message()
	m.Operations = m.Operations.Clone() // The decoder gives each list room for ten, which would triple the memory of a backlog.
	return m, err
}

// ErrNewerFormat is a message that this release would get wrong. It must wait for an upgrade.
var ErrNewerFormat = errors.New("the record was written by a newer release, so upgrade this instance")

// ParseMessage reads and checks a record's value. Any error but ErrNewerFormat means that the record is malformed.
func ParseMessage(topic message.Topic, value []byte, currencies purchase.Currencies) (*message.Message, error) {
	if !utf8.Valid(value) {
		return nil, errors.New("the value is not valid UTF-8")
	}
	var f flat
	var foreign fulfilment
	err := unmarshal(value, &f)
	m := f.message()
	switch {
	case m.Format > message.Format && m.Type != "" && !m.Foreign():
		return nil, fmt.Errorf("%w: its format is %d, and this one reads up to %d", ErrNewerFormat, m.Format, message.Format)
	case m.Type == "" && topic == message.Orders:
		return parseRequest(value, currencies)
	case m.Foreign() && topic == message.OrderEvents && foreign.read(value):
		return foreign.message()
	case err != nil:
		return nil, fmt.Errorf("the value is not a JSON message: %w", err)
	}
	return m, check(topic, m)
}

func parseRequest(value []byte, currencies purchase.Currencies) (*message.Message, error) {
	fields, err := parseObject(value)
	if err != nil {
		return nil, err
	}
	id := fields.text("orderId")
	fields.faults.Add("orderId", validate.OrderID(id))
	if fields.take("history") != nil {
		fields.faults.Add("history", "can be sent only to POST /orders, by an admin")
	}
	bought, err := fields.purchase(currencies)
	return &message.Message{Fact: message.Fact{Type: message.OrderRequested}, OrderID: id, Purchase: &bought}, err
}

// fulfilment is what another program may write to order-events.
type fulfilment struct {
	Type        message.Type    `json:"type"`
	Seq         int             `json:"seq"`
	OrderID     string          `json:"orderId"`
	CustomerID  string          `json:"customerId"`
	FulfilledAt json.RawMessage `json:"fulfilledAt"`
}

func (f *fulfilment) read(value []byte) bool {
	return unmarshal(value, f) == nil && f.Seq == 0 && (f.Type == "" || f.Type == message.OrderFulfilled)
}

func (f *fulfilment) message() (*message.Message, error) {
	var faults validate.Faults
	m := &message.Message{Fact: message.Fact{Type: message.OrderFulfilled}, OrderID: f.OrderID, Purchase: new(purchase.Purchase)}
	m.CustomerID = f.CustomerID
	_ = m.Time.UnmarshalJSON(f.FulfilledAt) // A time in another spelling is no reason to withhold the news.
	faults.Add("orderId", validate.OrderID(m.OrderID))
	faults.Add("customerId", validate.Name(m.CustomerID))
	return m, faults.Err()
}

func check(topic message.Topic, m *message.Message) error {
	var faults validate.Faults
	require := func(holds bool, field, problem string) {
		if !holds {
			faults.Add(field, problem)
		}
	}
	kind := saga.KindOf(&m.Fact)
	require(m.Type == "" || saga.Known(m.Type), "type", "is not known to this release; if a newer one wrote it, upgrade and then replay it")
	require(kind.Topic == topic, "type", "is not a type of this topic")
	require(m.Seq > 0, "seq", "must be 1 or more")
	require(!m.Time.IsZero(), "time", "is required")
	if m.Type == message.StockChanged {
		faults.Add("sku", validate.Name(m.SKU))
		return faults.Err()
	}
	faults.Add("orderId", validate.OrderID(m.OrderID))
	require(m.Flow == message.Choreography || m.Flow == message.Orchestration, "flow", "must be choreography or orchestration")
	require(kind.Result != message.Refused || m.Reason != "", "reason", "is required")
	faults.Add("reason", validate.Text(string(m.Reason), validate.MaxTextBytes))
	faults.Add("overruledReason", validate.Text(string(m.OverruledReason), validate.MaxTextBytes))
	faults.Add("detail", validate.Text(m.Detail, maxDetailBytes))
	faults.Add("actor", validate.Text(m.Actor, validate.MaxTextBytes))
	faults.Add("traceparent", validate.Text(m.Trace, validate.MaxTextBytes))
	checkStepFields(m, &faults)
	checkAfterSale(m, kind, &faults)
	require(!kind.CarriesPurchase || m.Purchase != nil, "items", "is required")
	if kind.AfterCheckout && m.Purchase != nil && m.Items == nil {
		require(len(m.Currency) == len("USD") && validate.Name(m.Currency) == "", "currency", "is required")
		faults.Add("customerId", validate.Name(m.CustomerID))
	} else if kind.CarriesPurchase && m.Purchase != nil {
		// The order was checked against the currency list of its day, so its own digits hold.
		checked, broken := m.Check(func(code string) (money.Currency, bool) {
			return m.Amount().Currency, len(code) == len("USD") && validate.Name(code) == ""
		})
		faults = append(faults, broken...)
		require(len(broken) > 0 || checked.Total == m.Total, "total", "is not the sum of the lines")
		m.Draft = checked.Draft
	}
	return faults.Err()
}

func checkStepFields(m *message.Message, faults *validate.Faults) {
	faults.Add("data", m.Data.Problem(message.MaxDataBytes))
	faults.Add("providerReference", validate.Text(m.ProviderReference, len(m.ProviderReference)))
	steps := slices.Concat(m.DeclaredSteps, slices.Collect(maps.Keys(m.EarlierData)))
	if len(steps) > 2*saga.MaxSteps || slices.ContainsFunc(steps, func(step message.Step) bool { return !saga.ValidName(step) }) {
		faults.Add("declaredSteps", "and earlierData must name the steps of one plan")
	}
	for _, data := range m.EarlierData {
		faults.Add("earlierData", data.Problem(message.MaxDataBytes))
	}
}

func checkAfterSale(m *message.Message, kind saga.Kind, faults *validate.Faults) {
	for i := range m.Operations {
		faults.Add("operations", m.Operations[i].Problem())
	}
	if m.Booking != nil {
		faults.Add("booking", m.Booking.Problem())
	} else if m.Type == message.ChangeBooking {
		faults.Add("booking", "is required")
	}
	byOrders := saga.Publisher(kind.Topic) == saga.OrderService
	switch {
	case m.Part == "" && kind.AfterCheckout:
		faults.Add("part", "is required")
	case m.Part == "":
	case !saga.ValidName(m.Part):
		faults.Add("part", "must be lower-case letters, digits and dashes")
	case m.Entry != nil:
		faults.Add("entry", m.Entry.Problem())
	case (byOrders && len(m.Operations) == 0 && m.Booking == nil) || m.Type == message.TransactionRecorded:
		faults.Add("entry", "is required")
	}
}
