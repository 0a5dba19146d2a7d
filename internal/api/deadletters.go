package api

import (
	"context"
	"net/http"
	"time"

	"ordersaga/internal/domain/message"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/deadletters"
	"ordersaga/internal/store"
)

// DeadLetter is a parked record in a list.
type DeadLetter struct {
	ID       string        `json:"id"`
	Service  string        `json:"service"`
	Topic    message.Topic `json:"topic"`
	Reason   string        `json:"reason"`
	ParkedAt time.Time     `json:"parkedAt"`
}

// DeadLetterRecord is a parked record in full.
type DeadLetterRecord struct {
	DeadLetter
	Partition   int32             `json:"partition"`
	Offset      int64             `json:"offset"`
	Key         string            `json:"key"`
	Headers     map[string]string `json:"headers"`
	Value       string            `json:"value" doc:"As text; bytes that are not UTF-8 show as U+FFFD."`
	ValueBase64 []byte            `json:"valueBase64" doc:"The exact bytes."`
}

// Correction is the body of a replay.
type Correction struct {
	Value string `json:"value,omitempty" doc:"Sent in place of the parked value."`
}

// DeadLetterIDs names dead letters: in a request those to act on, in an answer those that were waiting.
type DeadLetterIDs struct {
	IDs []string `json:"ids" maxItems:"1000" nullable:"false"`
}

func showDeadLetter(d *engine.DeadLetter) DeadLetter {
	return DeadLetter{ID: d.ID, Service: deadletters.Service(d.ID), Topic: d.Topic, Reason: d.Reason, ParkedAt: d.ParkedAt}
}

func showRecord(d *engine.DeadLetter) DeadLetterRecord {
	record := d.Record
	shown := DeadLetterRecord{
		DeadLetter: showDeadLetter(d), Partition: record.Partition, Offset: record.Offset, Key: string(record.Key),
		Headers: map[string]string{}, Value: string(record.Value), ValueBase64: record.Value,
	}
	for _, header := range record.Headers {
		shown.Headers[header.Key] = string(header.Value)
	}
	return shown
}

type idInput struct {
	ID string `path:"id"`
}

type replayInput struct {
	ID   string `path:"id"`
	Body *Correction
}

func (s *Server) deadLetterRoutes(office *deadletters.Queue) {
	at := func(id, method, path, summary string) route {
		return route{id: id, method: method, path: "/dead-letters" + path, tag: "dead letters", summary: summary}
	}
	answer(s, report("list-dead-letters", "/dead-letters", "dead letters", "List waiting dead letters, oldest first"),
		func(ctx context.Context, in *Paging) (List[DeadLetter], error) {
			return ListOf(*in, func(after store.Cursor, limit int) (store.Page[engine.DeadLetter], error) {
				return office.List(ctx, after, limit)
			}, showDeadLetter)
		})
	answer(s, at("get-dead-letter", http.MethodGet, "/{id}", "Read a dead letter"),
		func(ctx context.Context, in *idInput) (DeadLetterRecord, error) {
			letter, err := office.Letter(ctx, in.ID)
			if err != nil {
				return DeadLetterRecord{}, err
			}
			return showRecord(letter), nil
		})
	answer(s, at("replay-dead-letter", http.MethodPost, "/{id}/replay", "Send a dead letter to its topic again"),
		func(ctx context.Context, in *replayInput) (DeadLetterIDs, error) {
			var corrected []byte
			if in.Body != nil && in.Body.Value != "" {
				corrected = []byte(in.Body.Value)
			}
			return theOne(office.Replay(ctx, []string{in.ID}, corrected))
		})
	answer(s, at("discard-dead-letter", http.MethodPost, "/{id}/discard", "Drop a dead letter"),
		func(ctx context.Context, in *idInput) (DeadLetterIDs, error) {
			return theOne(office.Discard(ctx, []string{in.ID}))
		})
	answer(s, at("replay-dead-letters", http.MethodPost, "/replay", "Send many dead letters to their topics again"),
		inBulk(func(ctx context.Context, ids []string) ([]string, error) { return office.Replay(ctx, ids, nil) }))
	answer(s, at("discard-dead-letters", http.MethodPost, "/discard", "Drop many dead letters"), inBulk(office.Discard))
}

func theOne(cleared []string, err error) (DeadLetterIDs, error) {
	if err == nil && len(cleared) == 0 {
		err = deadletters.ErrNotWaiting
	}
	return DeadLetterIDs{IDs: cleared}, err
}

func inBulk(act func(context.Context, []string) ([]string, error)) func(context.Context, *struct{ Body DeadLetterIDs }) (DeadLetterIDs,
	error) {
	return func(ctx context.Context, in *struct{ Body DeadLetterIDs }) (cleared DeadLetterIDs, err error) {
		if err = checkIDs("body.ids", in.Body.IDs); err == nil {
			cleared.IDs, err = act(ctx, in.Body.IDs)
		}
		return cleared, err
	}
}
