package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/server/demo"
)

func openDemo(ctx context.Context, s *server.Server, baseURL string) error {
	login, err := demo.Open(ctx, s.Primary, s.Auth, time.Now())
	switch {
	case errors.Is(err, demo.ErrNotEmpty):
		slog.Warn(err.Error())
	case err != nil:
		return err
	default:
		login.Print(os.Stdout, baseURL)
	}
	return nil
}
