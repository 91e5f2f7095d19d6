// Consumer is a webhook receiver that keeps the latest state of each object,
// although events may reach it twice or out of order.
//
//	FEFO_WEBHOOK_SECRET=whsec_... go run ./examples/consumer
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxEventBytes = 64 << 20

type event struct {
	Type     string          `json:"type"`
	ObjectID string          `json:"object_id"`
	Version  int64           `json:"version"`
	Data     json.RawMessage `json:"data"`
}

// object has a kind because a product and a warehouse may have the same id.
type object struct{ kind, id string }

// consumer keeps its state in memory. With a database, do the same in one statement:
//
//	INSERT ... ON CONFLICT (kind, id) DO UPDATE ... WHERE objects.version < excluded.version
type consumer struct {
	verifier *standardwebhooks.Webhook
	mu       sync.Mutex
	latest   map[object]event
}

func newConsumer(secret string) (*consumer, error) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return &consumer{verifier: verifier, latest: map[object]event{}}, err
}

func (c *consumer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxEventBytes))
	if err != nil || c.verifier.Verify(body, r.Header) != nil {
		http.Error(w, "not a signed event", http.StatusUnauthorized)
		return
	}
	var e event
	if err := json.Unmarshal(body, &e); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.apply(e)
	w.WriteHeader(http.StatusNoContent) // also for an ignored event, or it would come again
}

// apply needs no list of ids: a duplicate has the version that is already there.
func (c *consumer) apply(e event) {
	kind, _, _ := strings.Cut(e.Type, ".")
	key := object{kind, e.ObjectID}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.latest[key]; ok && e.Version <= known.Version {
		return
	}
	c.latest[key] = e
	log.Printf("%s %q is at version %d", e.Type, e.ObjectID, e.Version)
}

func main() {
	listen := flag.String("listen", "127.0.0.1:9000", "address to listen on")
	flag.Parse()
	c, err := newConsumer(os.Getenv("FEFO_WEBHOOK_SECRET"))
	if err != nil {
		log.Fatalf("FEFO_WEBHOOK_SECRET: %v", err)
	}
	server := &http.Server{Addr: *listen, Handler: c, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
