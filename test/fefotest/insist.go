package fefotest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/test/servertest"
)

const retryPause = 10 * time.Millisecond

// Insist does what a till should: it sends a request again, under the same key,
// until the reply is not 503. server gives the client for each attempt, from 0.
func Insist(
	t testing.TB, server func(attempt int) servertest.Client, request, body, key string,
) (servertest.Reply, error) {
	deadline := time.Now().Add(patience)
	for attempt := 0; ; attempt++ {
		reply, err := server(attempt).Try(t, request, strings.NewReader(body), "Idempotency-Key", key)
		if err == nil && reply.Status != http.StatusServiceUnavailable {
			return reply, nil
		}
		if t.Context().Err() != nil || time.Now().After(deadline) {
			if err == nil {
				err = fmt.Errorf("%s", reply.Body)
			}
			return reply, fmt.Errorf("%s under the key %s never got an answer: %w", request, key, err)
		}
		time.Sleep(retryPause)
	}
}
