package kafka

import (
	"reflect"
	"testing"

	"ordersaga/internal/bus"
	"ordersaga/internal/domain/message"
)

func TestOnlyTheSameBytesOnTheSameTopicAreAnEcho(t *testing.T) {
	sent := bus.Record{Topic: "orders", Key: []byte("o"), Value: []byte("one"), Message: new(message.Message)}
	sent.Message.Type = message.OrderPlaced
	e := newEchoes()
	e.expect([]*bus.Record{&sent})
	fetched := []bus.Record{
		{Topic: "orders", Key: sent.Key, Value: []byte("one"), Headers: sent.WireHeaders()},
		{Topic: "orders", Value: []byte("two")},
		{Topic: "payment-events", Value: []byte("one")},
	}
	e.recognise(fetched)
	if fetched[0].Message != sent.Message || fetched[1].Message != nil || fetched[2].Message != nil {
		t.Errorf("got %+v", fetched)
	}
	if headers := fetched[0].WireHeaders(); !reflect.DeepEqual(headers, sent.WireHeaders()) {
		t.Errorf("as a dead letter, the echo would have the headers %q", headers)
	}
}
