package engine

import "context"

// This file carries the name of whoever made a request to the service that records the name.

// The names under which the two tokens of a server's flags act.
const (
	AdminToken = "admin token"
	APIToken   = "API token"
)

type actorKey struct{}

// WithActor returns a context whose work is done in the name of a person or a token.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, name)
}

// Actor returns the name that WithActor has set. It is empty on a server without tokens, and for ordersaga's own work.
func Actor(ctx context.Context) string {
	name, _ := ctx.Value(actorKey{}).(string)
	return name
}
