package audit

import (
	"context"
	"time"

	"ordersaga/internal/engine"
	"ordersaga/internal/store"
)

// SignIn is one browser's session in the console. It is stored in the database, so that signing out takes effect on every instance.
type SignIn struct {
	// Key is a one-way hash, so someone who reads the database cannot rebuild the browser's cookie from it.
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

// SignIn stores a new sign-in. It also deletes up to 100 expired sign-ins.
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

// SignedIn reports whether the sign-in exists and has not expired.
func (s *Service) SignedIn(ctx context.Context, key string) (bool, error) {
	found, err := signIns.Find(ctx, s.engine.Reader(), key)
	return len(found) > 0 && found[0].ExpiresAt.After(s.engine.Now()), err
}
