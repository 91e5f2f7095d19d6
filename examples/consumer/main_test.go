package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const secret = "whsec_dGhlIHNlY3JldCBvZiB0aGlzIHRlc3Q="

// deliver posts an event about the object 1-7.
func deliver(t *testing.T, c *consumer, signedWith, eventType string, sequence int, data string) int {
	t.Helper()
	signer, err := standardwebhooks.NewWebhook(signedWith)
	if err != nil {
		t.Fatal(err)
	}
	id, now := fmt.Sprint("1-", 100+sequence), time.Now()
	body := fmt.Sprintf(`{"id":%q,"type":%q,"object_id":"1-7","sequence":"%d","data":%s}`, id, eventType, sequence,
		data)
	signature, err := signer.Sign(id, now, []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("webhook-id", id)
	request.Header.Set("webhook-timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("webhook-signature", signature)
	reply := httptest.NewRecorder()
	c.ServeHTTP(reply, request)
	return reply.Code
}

func TestDuplicatesLateEventsAndRestoresLeaveTheLatestState(t *testing.T) {
	t.Parallel()
	c, err := newConsumer(secret)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		eventType  string
		sequence   int
		data, want string
	}{
		{"allocation.confirmed", 2, "sold", "sold"},
		{"allocation.confirmed", 2, "applied twice", "sold"},
		{"allocation.held", 1, "held", "sold"},
		{"product.saved", 9, "a product with the same id", "sold"},
		{"allocation.returned", 3, "returned", "returned"},
		{rewound, 100, "1", "held"},
		{"allocation.returned", 4, "lost, and late", "held"},
		{"allocation.released", 101, "released", "released"},
		{rewound, 200, "101", "released"}, // only a restart
		{rewound, 100, "1", "released"},
		{rewound, 300, "2", "sold"}, // a newer backup than the first
	} {
		data := strconv.Quote(step.data)
		if step.eventType == rewound {
			data = `{"resume_after":` + data + `}`
		}
		if status := deliver(t, c, secret, step.eventType, step.sequence, data); status != http.StatusNoContent {
			t.Errorf("%s got %d, so it would be sent again", step.eventType, status)
		}
		if got := string(c.latest[object{"allocation", "1-7"}].Data); got != strconv.Quote(step.want) {
			t.Errorf("after %s at %d the order is %s, want %q", step.eventType, step.sequence, got, step.want)
		}
	}
}

func TestEventSignedWithAnotherSecretIsRefused(t *testing.T) {
	t.Parallel()
	c, err := newConsumer(secret)
	if err != nil {
		t.Fatal(err)
	}
	status := deliver(t, c, "whsec_b3RoZXI=", "allocation.held", 1, "{}")
	if status != http.StatusUnauthorized || len(c.latest) != 0 {
		t.Errorf("got %d and %d objects, want 401 and none", status, len(c.latest))
	}
}
