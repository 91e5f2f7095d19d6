// Consumer is a webhook receiver that keeps the latest state of each object,
// although events may reach it twice or out of order, and a restore may take some back.
//
//	FEFO_WEBHOOK_SECRET=whsec_... go run ./examples/consumer
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"maps"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	maxEventBytes = 64 << 20
	rewound       = "feed.rewound"
)

type event struct {
	Type     string          `json:"type"`
	ObjectID string          `json:"object_id"`
	Sequence int64           `json:"sequence,string"`
	Data     json.RawMessage `json:"data"`
}

// object has a kind because a product and a warehouse may have the same id.
type object struct{ kind, id string }

// consumer keeps its state in memory. With a database, history is a table, and keep is one statement:
//
//	INSERT ... ON CONFLICT (kind, id) DO UPDATE ... WHERE objects.sequence < excluded.sequence
type consumer struct {
	verifier *standardwebhooks.Webhook
	mu       sync.Mutex
	history  map[int64]event // by sequence
	latest   map[object]event
	rewound  int64 // the sequence of the latest feed.rewound
}

func newConsumer(secret string) (*consumer, error) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return &consumer{verifier: verifier, history: map[int64]event{}, latest: map[object]event{}}, err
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

func (c *consumer) apply(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, duplicate := c.history[e.Sequence]; duplicate {
		return
	}
	c.history[e.Sequence] = e
	log.Printf("%d: %s %q", e.Sequence, e.Type, e.ObjectID)
	if e.Type == rewound {
		c.rewound = max(c.rewound, e.Sequence)
	}
	if e.Sequence > c.rewound {
		c.keep(e)
	} else {
		c.rebuild() // for a rewind, or for a late event that one may have taken back
	}
}

// keep goes by sequence, because versions repeat after a restore.
func (c *consumer) keep(e event) {
	kind, _, _ := strings.Cut(e.Type, ".")
	if key := (object{kind, e.ObjectID}); e.Sequence > c.latest[key].Sequence {
		c.latest[key] = e
	}
}

// rebuild walks back from the newest event, and leaps from each rewind to the last event that it left standing.
func (c *consumer) rebuild() {
	clear(c.latest)
	var gap struct {
		ResumeAfter int64 `json:"resume_after,string"`
	}
	gap.ResumeAfter = math.MaxInt64
	for _, sequence := range slices.Backward(slices.Sorted(maps.Keys(c.history))) {
		switch e := c.history[sequence]; {
		case sequence > gap.ResumeAfter: // lost
		case e.Type == rewound:
			_ = json.Unmarshal(e.Data, &gap) // fefo has signed it
		default:
			c.keep(e)
		}
	}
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
