package replica

import (
	"context"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

type (
	tokenKey struct{}
	routeKey struct{}
)

// WithToken makes the reads under ctx see the write that gave the token. An
// empty token asks for nothing; a malformed one fails each read as malformed_request.
func WithToken(ctx context.Context, token database.Token) context.Context {
	if token == "" {
		return ctx
	}
	return context.WithValue(ctx, tokenKey{}, token)
}

// WithRoute names the reads under ctx in the metrics. Names must come from a fixed set.
func WithRoute(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, routeKey{}, name)
}

func positionOf(ctx context.Context) (database.Position, error) {
	token, given := ctx.Value(tokenKey{}).(database.Token)
	if !given {
		return database.Position{}, nil
	}
	position, err := token.Position()
	if err != nil {
		return position, fault.MalformedRequest.OnField("Consistency-Token", fault.Say("request.bad_consistency_token"))
	}
	return position, nil
}

func routeOf(ctx context.Context) string {
	if name, given := ctx.Value(routeKey{}).(string); given {
		return name
	}
	return "other"
}
