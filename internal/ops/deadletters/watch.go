package deadletters

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"time"

	"ordersaga/internal/bus"
	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

const (
	// watchTimeout bounds the wait for the services to read what was replayed.
	watchTimeout = 5 * time.Second
	// clockSkew is how far the clock of the instance that parks a record may be behind this one's.
	clockSkew = time.Minute
)

// Watched is what became of replayed dead letters.
type Watched struct {
	// Sent has the ids of those that were waiting, and have been sent again.
	Sent []string
	// Returned has, by the id of each that was refused again, the dead letter that it has become. That lacks its record.
	Returned map[string]*engine.DeadLetter
	// Read is false if the services were not seen to read the records in time, so that more may return.
	Read bool
}

// fingerprint is the same for a record and for its replay, which has another offset and time and so another id.
type fingerprint [sha256.Size]byte

func fingerprintOf(record bus.Record) fingerprint {
	return sha256.Sum256(fmt.Appendf(nil, "%s %q %s", record.Topic, record.Key, record.Value))
}

// ReplayAndWatch is Replay, but then waits a moment to see which of the records are parked again.
func (q *Queue) ReplayAndWatch(ctx context.Context, ids []string, corrected []byte) (watched Watched, _ error) {
	prints, since := map[string]fingerprint{}, q.set.Now().Add(-clockSkew)
	for _, id := range ids {
		letter, err := q.Find(ctx, id)
		if err != nil {
			return watched, err
		}
		if corrected != nil {
			letter.Record.Value = corrected
		}
		prints[id] = fingerprintOf(letter.Record)
	}
	before, err := q.parkedSince(ctx, since)
	if err != nil {
		return watched, err
	}
	if watched.Sent, err = q.Replay(ctx, ids, corrected); err != nil {
		return watched, err
	}
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	if engine.Barrier(ctx, q.set.Engines, q.set.Engines) != nil {
		return watched, nil // The replay is done, and Read says that its end is not known.
	}
	after, err := q.parkedSince(ctx, since)
	maps.DeleteFunc(after, func(id string, _ parked) bool { return before[id].letter != nil })
	watched.Read, watched.Returned = err == nil, map[string]*engine.DeadLetter{}
	for _, id := range watched.Sent {
		for newID, again := range after {
			if again.fingerprint == prints[id] {
				watched.Returned[id] = again.letter
				delete(after, newID)
				break
			}
		}
	}
	return watched, nil
}

type parked struct {
	letter      *engine.DeadLetter
	fingerprint fingerprint
}

// parkedSince returns, by id, the waiting dead letters that were parked from a time on.
func (q *Queue) parkedSince(ctx context.Context, since time.Time) (map[string]parked, error) {
	found := map[string]parked{}
	query := store.Query{Index: engine.DeadLettersWaiting, Where: store.Period("parked_at", since, time.Time{})}
	for _, e := range q.set.Engines {
		for letter, err := range engine.DeadLetters.All(ctx, e.Reader(), query) {
			if err != nil {
				return nil, err
			}
			found[letter.ID], letter.Record = parked{letter, fingerprintOf(letter.Record)}, bus.Record{}
		}
	}
	return found, nil
}
