// Package actor carries the name of whoever made a request to the service that records it.
package actor

import "context"

// The names under which the two tokens of a server's flags act.
const (
	AdminToken = "admin token"
	APIToken   = "API token"
)

type key struct{}

// With returns a context whose work is done in a name.
func With(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, key{}, name)
}

// Of returns the name, which is empty on a server without tokens and for ordersaga's own work.
func Of(ctx context.Context) string {
	name, _ := ctx.Value(key{}).(string)
	return name
}
