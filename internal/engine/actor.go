package engine

import "context"

// This file passes the actor, which is the name of the person or token behind a request, from the API to the service that records it.

// The actor names that are recorded for requests made with --admin-token and --api-token.
const (
	AdminToken = "admin token"
	APIToken   = "API token"
)

type actorKey struct{}

// WithActor returns a context that names the person or token who made the request.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, name)
}

// Actor returns the name that WithActor has set. It is empty on a server without tokens, and for ordersaga's own work.
func Actor(ctx context.Context) string {
	name, _ := ctx.Value(actorKey{}).(string)
	return name
}
