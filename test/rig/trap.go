package rig

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"ordersaga/internal/app"
	"ordersaga/internal/store"
)

// Moment is a point between two effects of a service.
type Moment string

// The moments.
const (
	// BeforeCommit has the rows locked and decided, and nothing durable.
	BeforeCommit Moment = "before the commit"
	// AfterCommit has acknowledged nothing to the bus or the caller.
	AfterCommit Moment = "after the commit"
	// BeforePublish has read rows of the outbox, and AfterPublish is about to delete them.
	BeforePublish Moment = "before the publish"
	AfterPublish  Moment = "after the publish"
)

// Fate is what a trap does.
type Fate string

// The fates. Freeze lasts until the test sends SIGCONT.
const (
	Die    Fate = "die"
	Freeze Fate = "freeze"
	Fail   Fate = "fail"
	// Announce only logs, every time.
	Announce Fate = "announce"
)

// Trap springs once: the first time that a service handles rows which hold a text, such as an event's type.
type Trap struct {
	Fate    Fate
	Moment  Moment
	Service string
	Text    string
}

// Sprung is in the log of a process whose trap has sprung.
const Sprung = "a trap has sprung"

func serveWithTraps(args []string, traps []Trap) int {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := app.ParseFlags(args...)
	config.Overrides.Store = func(service string, opened store.Store) store.Store {
		for _, trap := range traps {
			if trap.Service == service {
				opened = &trapped{Store: opened, trap: trap, log: log}
			}
		}
		return opened
	}
	var running *app.App
	if err == nil {
		running, err = app.Start(ctx, config, log)
	}
	if err == nil {
		<-ctx.Done()
		err = running.Stop()
	}
	if err != nil {
		log.Error("serving with traps", "error", err)
		return 2
	}
	return 0
}

type trapped struct {
	store.Store
	trap   Trap
	log    *slog.Logger
	sprung atomic.Bool
}

func (t *trapped) at(moment Moment, rows []store.Row) error {
	holds := func(row store.Row) bool {
		return slices.ContainsFunc(row, func(value store.Value) bool { return strings.Contains(value.Text, t.trap.Text) })
	}
	if moment != t.trap.Moment || !slices.ContainsFunc(rows, holds) || t.sprung.Swap(t.trap.Fate != Announce) {
		return nil
	}
	t.log.Info(Sprung, "trap", t.trap)
	switch t.trap.Fate {
	case Die:
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	case Freeze:
		woken := make(chan os.Signal, 1)
		signal.Notify(woken, syscall.SIGCONT)
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		<-woken
	case Fail:
		return errors.New("the database has hiccups")
	case Announce:
	}
	return nil
}

type watchedTx struct {
	store.Tx
	written []store.Row
}

func (w *watchedTx) Write(ctx context.Context, changes []store.Change) error {
	for _, change := range changes {
		w.written = slices.Concat(w.written, change.Inserts, change.Appends, change.Updates, change.Rewrites)
	}
	return w.Tx.Write(ctx, changes)
}

func (t *trapped) Update(ctx context.Context, work func(store.Tx) error) error {
	watched := new(watchedTx)
	err := t.Store.Update(ctx, func(tx store.Tx) error {
		watched.Tx = tx
		if err := work(watched); err != nil {
			return err
		}
		return t.at(BeforeCommit, watched.written)
	})
	if err != nil {
		return err
	}
	return t.at(AfterCommit, watched.written)
}

func (t *trapped) Relay(ctx context.Context, limit int, publish func([]store.Row) error) error {
	return t.Store.Relay(ctx, limit, func(rows []store.Row) error {
		if err := t.at(BeforePublish, rows); err != nil {
			return err
		}
		if err := publish(rows); err != nil {
			return err
		}
		return t.at(AfterPublish, rows)
	})
}

// View is how a feed reads the outbox.
func (t *trapped) View(ctx context.Context, work func(store.Reader) error) error {
	return t.Store.View(ctx, func(reader store.Reader) error { return work(watchedReader{reader, t}) })
}

type watchedReader struct {
	store.Reader
	trapped *trapped
}

func (w watchedReader) Scan(ctx context.Context, table *store.Spec, query store.Query) ([]store.Row, error) {
	rows, err := w.Reader.Scan(ctx, table, query)
	if err == nil && table == store.Outbox.Spec && query.Omit == "" {
		err = w.trapped.at(BeforePublish, rows)
	}
	return rows, err
}

func (t *trapped) Trim(ctx context.Context, through int64) error {
	rows, err := store.Latest(t.Store).Scan(ctx, store.Outbox.Spec, store.Query{Limit: 1000})
	if err == nil {
		err = t.at(AfterPublish, slices.DeleteFunc(rows, func(row store.Row) bool { return row[0].Int > through }))
	}
	if err != nil {
		return err
	}
	return t.Store.Trim(ctx, through)
}
