package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"ordersaga/internal/store"
)

// Hold implements store.Store. It takes the relay's turn first, because a relay may itself be waiting for a writer.
func (s *Store) Hold(ctx context.Context) (release func() error, err error) {
	relay, err := s.dialect.Begin(ctx, Relay)
	if err != nil {
		return nil, fmt.Errorf("waiting for the relay: %w", err)
	}
	// Neither session has changed anything. They commit because only that shows that the database had not ended them.
	ending := context.WithoutCancel(ctx)
	release = func() error { return relay.End(ending, true) }
	if exclude := s.dialect.Syntax().ExcludeWriters; exclude != nil {
		if pauser, can := relay.(WriterPauser); can {
			err = pauser.PauseWriters(ctx)
		}
		if err == nil {
			err = relay.Exec(ctx, exclude(s.service))
		}
	} else {
		var writer Session
		writer, err = s.dialect.Begin(ctx, Write)
		release = func() error { return errors.Join(writer.End(ending, true), relay.End(ending, true)) }
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("waiting for the writers: %w", err), relay.End(ending, false))
	}
	return release, nil
}

// Snapshot implements store.Store.
func (s *Store) Snapshot(ctx context.Context) (store.Snapshot, error) {
	session, err := s.dialect.Begin(ctx, Export)
	if err != nil {
		return nil, fmt.Errorf("opening a snapshot: %w", err)
	}
	opened := snapshot{Reader: s.access(session), end: sync.OnceFunc(func() {
		_ = session.End(context.WithoutCancel(ctx), false) // It has written nothing.
	})}
	// A transaction's first read fixes what it sees.
	if _, err := CheckVersion(ctx, session, s.version); err != nil {
		opened.Close()
		return nil, fmt.Errorf("opening a snapshot: %w", err)
	}
	return opened, nil
}

type snapshot struct {
	store.Reader
	end func()
}

func (s snapshot) Close() { s.end() }
