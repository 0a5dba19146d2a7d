package audit

import (
	"context"
	"time"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// SignIn is one browser's sign-in to the console. It is stored so that every instance knows when it has ended.
type SignIn struct {
	// Key is a digest, from which the browser's cookie cannot be made.
	Key, Actor string
	ExpiresAt  time.Time
}

var (
	signIns = store.NewTable("sign_ins",
		store.Text("key", func(s *SignIn) *string { return &s.Key }),
		store.Text("actor", func(s *SignIn) *string { return &s.Actor }),
		store.Time("expires_at", func(s *SignIn) *time.Time { return &s.ExpiresAt }),
	).AddedBy(2)
	byExpiry = signIns.Index("expires_at")
)

// SignIn stores a sign-in, and deletes some that have expired.
func (s *Service) SignIn(ctx context.Context, signIn SignIn) error {
	const some = 100
	query := store.Query{Index: byExpiry, Where: store.Period("expires_at", time.Time{}, s.engine.Now()), Limit: some}
	expired, _, err := signIns.PageKeys(ctx, s.engine.Reader(), query)
	if err != nil {
		return err
	}
	tasks := []*engine.Task{{Decide: func(b *engine.Batch) { signIns.Append(b.Rows, &signIn) }}}
	for _, key := range expired {
		tasks = append(tasks, endSignIn(key))
	}
	return s.engine.Do(ctx, "sign in", tasks...)
}

func endSignIn(key string) *engine.Task {
	return &engine.Task{
		Need:   func(b *engine.Batch) { signIns.Need(b.Rows, key) },
		Decide: func(b *engine.Batch) { signIns.Delete(b.Rows, key) },
	}
}

// SignOut ends a sign-in.
func (s *Service) SignOut(ctx context.Context, key string) error {
	return s.engine.Do(ctx, "sign out", endSignIn(key))
}

// SignedIn reports that a sign-in has neither ended nor expired.
func (s *Service) SignedIn(ctx context.Context, key string) (bool, error) {
	found, err := signIns.Find(ctx, s.engine.Reader(), key)
	return len(found) > 0 && found[0].ExpiresAt.After(s.engine.Now()), err
}
