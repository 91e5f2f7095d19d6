package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause    = 100 * time.Millisecond
	longestPause  = 2 * time.Second
	maxReplyBytes = 64 << 20
)

// request is a POST when it has a key, else a GET.
type request struct {
	path, key string
	body      []byte
}

func post[Reply any](ctx context.Context, c *Client, action Action, key, path string, body any) (*Reply, error) {
	if action.OrderRef == "" {
		return nil, errors.New("fefo: the Action needs an OrderRef, or all orders would share a key")
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return send[Reply](ctx, c, request{path, key, encoded})
}

// send repeats the very same request until the server decides it, or patience runs out.
func send[Reply any](ctx context.Context, c *Client, r request) (*Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Patience)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for pause, isRetry := firstPause, false; ; pause, isRetry = min(2*pause, longestPause), true {
		reply := new(Reply)
		retryAfter, decided, err := c.attempt(ctx, r, reply)
		switch {
		case err == nil:
			return reply, nil
		case isRetry && (errors.Is(err, Unauthenticated) || errors.Is(err, Forbidden)):
			return nil, noAnswer(err) // an earlier attempt may have gone through
		case decided:
			return nil, err
		}
		// The jitter keeps a shop's tills from all coming back at once.
		wait := max(retryAfter, pause) + rand.N(pause)
		if wait >= time.Until(deadline) {
			return nil, noAnswer(err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, noAnswer(ctx.Err())
		}
	}
}

func noAnswer(cause error) error { return fmt.Errorf("%w: %w", ErrNoAnswer, cause) }

func (c *Client) attempt(
	ctx context.Context, r request, reply any,
) (retryAfter time.Duration, decided bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.AttemptTimeout)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, http.MethodGet, c.config.Server+r.path, bytes.NewReader(r.body))
	if err != nil {
		return 0, true, err
	}
	out.Header.Set("Authorization", "Bearer "+c.config.Token)
	if r.key != "" {
		out.Method = http.MethodPost
		out.Header.Set("Content-Type", "application/json")
		out.Header.Set("Idempotency-Key", r.key)
	}
	response, err := c.config.Transport.RoundTrip(out) // follows no redirect, which would turn a POST into a GET
	if err != nil {
		return 0, false, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return 0, false, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return 0, false, json.Unmarshal(body, reply)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	retryAfter = time.Duration(seconds) * time.Second
	refusal := &Error{}
	if json.Unmarshal(body, refusal) != nil || refusal.Code == "" {
		// A proxy's page says nothing about what became of the request.
		return retryAfter, false, fmt.Errorf("the reply is %s, and not from fefo", response.Status)
	}
	return retryAfter, response.StatusCode != http.StatusTooManyRequests &&
		response.StatusCode < http.StatusInternalServerError, refusal
}
