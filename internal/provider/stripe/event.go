package stripe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"ordersaga/internal/domain/call"
)

// The kinds of object that ordersaga follows.
const (
	intentObject  = "payment_intent"
	refundObject  = "refund"
	disputeObject = "dispute"
)

// event is a webhook's body. A snapshot event has the object as it was, and a thin event only names the object.
type event struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Data struct {
		Object subject `json:"object"`
	} `json:"data"`
	Related struct {
		ID string `json:"id"`
	} `json:"related_object"`
}

// subject is the object that an event is about. It has only fields that every version of Stripe's API has,
// so the endpoint's version does not matter.
type subject struct {
	ID            string            `json:"id"`
	Object        string            `json:"object"`
	Status        string            `json:"status"`
	PaymentIntent string            `json:"payment_intent"`
	CaptureMethod string            `json:"capture_method"`
	Metadata      map[string]string `json:"metadata"`
}

// subjectOf reads a snapshot event's object, or fetches a thin event's.
func (p *Provider) subjectOf(ctx context.Context, body []byte) (subject, error) {
	var received event
	unusable := func(why string) (subject, error) {
		return subject{}, fmt.Errorf("%w: the event %s of the type %q %s", call.ErrUnusableNotice, received.ID, received.Type, why)
	}
	const ofAnotherKind = "is about no PaymentIntent, refund or dispute"
	err := json.Unmarshal(body, &received) // Another kind of object may have other types under these names.
	switch snapshot := received.Data.Object; {
	case err != nil:
		return unusable(ofAnotherKind)
	case snapshot.Object == intentObject, snapshot.Object == refundObject, snapshot.Object == disputeObject:
		return snapshot, nil
	case received.Type == "v1.payment_intent.created":
		return subject{}, nil // Every order has this event, and it never has news, so it is not worth a request.
	}
	fetched, err := p.fetch(ctx, received.Type, received.Related.ID)
	switch {
	case errors.Is(err, errNotFollowed):
		return unusable(ofAnotherKind)
	case isNotFound(err):
		return unusable("is about " + received.Related.ID + ", which the secret key's account does not have")
	case err != nil:
		return subject{}, fmt.Errorf("looking up %s: %s", received.Related.ID, unknown(err).Detail)
	}
	return fetched, nil
}

var errNotFollowed = errors.New("ordersaga does not follow such objects")

// fetch goes by a thin event's type, and not by its URL, so the secret key is sent only where other requests send it.
func (p *Provider) fetch(ctx context.Context, eventType, id string) (fetched subject, _ error) {
	var body []byte
	switch {
	case id == "":
		return fetched, errNotFollowed
	case strings.HasPrefix(eventType, "v1.payment_intent."):
		intent, err := p.client.V1PaymentIntents.Retrieve(ctx, id, nil)
		if err != nil {
			return fetched, err
		}
		body = intent.LastResponse.RawJSON
	case strings.HasPrefix(eventType, "v1.refund."), strings.HasPrefix(eventType, "v1.charge.refund."):
		refund, err := p.client.V1Refunds.Retrieve(ctx, id, nil)
		if err != nil {
			return fetched, err
		}
		body = refund.LastResponse.RawJSON
	case strings.HasPrefix(eventType, "v1.charge.dispute."):
		dispute, err := p.client.V1Disputes.Retrieve(ctx, id, nil)
		if err != nil {
			return fetched, err
		}
		body = dispute.LastResponse.RawJSON
	default:
		return fetched, errNotFollowed
	}
	err := json.Unmarshal(body, &fetched)
	return fetched, err
}
