package stripetest

import (
	"crypto/rand"
	"net/http"

	"github.com/stripe/stripe-go/v85"
)

// Webhook is a signed snapshot event, for the test to deliver when and as often as it likes.
type Webhook struct {
	Body   []byte
	Header http.Header

	about subject
}

// subject is what an event says has happened, and to which object.
type subject struct{ eventType, object, id string }

func (i *intent) subject() subject {
	event := map[string]string{"requires_capture": "amount_capturable_updated", "requires_payment_method": "payment_failed"}[i.Status]
	if event == "" {
		event = i.Status
	}
	return subject{"payment_intent." + event, i.Object, i.ID}
}

func (r *refund) subject() subject  { return subject{"refund.updated", r.Object, r.ID} }
func (d *dispute) subject() subject { return subject{"charge.dispute.updated", d.Object, d.ID} }

func webhook[T interface{ subject() subject }](object T) Webhook {
	event := sign(struct {
		envelope
		Data map[string]T `json:"data"`
	}{newEnvelope("event", object.subject().eventType), map[string]T{"object": object}})
	event.about = object.subject()
	return event
}

// Thin is the same event as an endpoint for thin events gets it. It names the object, and has none of its fields.
func (w Webhook) Thin() Webhook {
	return ThinEvent("v1."+w.about.eventType, w.about.object, w.about.id)
}

// ThinEvent is a thin event about any object.
func ThinEvent(eventType, object, id string) Webhook {
	return sign(struct {
		envelope
		Related map[string]string `json:"related_object"`
	}{newEnvelope("v2.core.event", eventType), map[string]string{"id": id, "type": object, "url": "/v1/" + object + "s/" + id}})
}

type envelope struct {
	ID     string `json:"id"`
	Object string `json:"object"`
	Type   string `json:"type"`
}

func newEnvelope(object, eventType string) envelope {
	return envelope{ID: "evt_" + rand.Text(), Object: object, Type: eventType}
}

func sign[T any](event T) Webhook {
	body := respond(0, event).body
	signed := stripe.GenerateTestSignedPayload(&stripe.UnsignedPayload{Payload: body, Secret: WebhookSecret})
	return Webhook{Body: body, Header: http.Header{"Stripe-Signature": {signed.Header}}}
}
