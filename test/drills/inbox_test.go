package drills

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// inbox is a webhook's receiver, for sales and releases.
type inbox struct {
	url    string
	events chan []byte
}

func addInbox(t *testing.T, server *fefotest.Process) inbox {
	events := make(chan []byte, 1000)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		events <- body
	}))
	t.Cleanup(receiver.Close)
	server.Admin().Must(t, "POST /v1/webhooks",
		`{"url": "`+receiver.URL+`", "types": ["allocation.confirmed", "allocation.released"]}`)
	return inbox{receiver.URL, events}
}

func (in inbox) next(t *testing.T) servertest.Reply {
	t.Helper()
	pgtest.Eventually(t, "an event is delivered", func() bool { return len(in.events) > 0 })
	return servertest.Reply{Body: <-in.events}
}
