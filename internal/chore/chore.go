// Package chore repeats background work.
package chore

import (
	"context"
	"log/slog"
	"time"
)

// Limit ends a step that hangs, as on a database host that has vanished.
const Limit = time.Minute

// Repeat runs step, pauses, and runs it again until ctx ends. It logs the first
// failure of a run of them, and the recovery, so that an outage floods no log.
func Repeat(
	ctx context.Context, logger *slog.Logger, name string, pause time.Duration, step func(context.Context) error,
) {
	for failing := false; ; {
		limited, cancel := context.WithTimeout(ctx, Limit)
		err := step(limited)
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			logger.Error("background work failed; trying again", "work", name, "error", err)
		case err == nil && failing:
			logger.Info("background work is running again", "work", name)
		}
		failing = err != nil
		Sleep(ctx, pause)
	}
}

// Sleep returns early when ctx ends.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
