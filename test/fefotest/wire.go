package fefotest

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

// commitAnswer is PostgreSQL's answer to the COMMIT of a request: the tag, and then the consistency token.
var commitAnswer = regexp.MustCompile(`(?s)COMMIT\x00.*[0-9A-F]{8}-[0-9A-F]+/`)

func init() { toxics.Register("tap", new(tap)) }

// Wire is a toxiproxy in front of a database.
type Wire struct {
	proxy *toxiproxy.Proxy

	mu           sync.Mutex
	cut          chan struct{} // closing it ends the connections that are open
	toLose, lost int
}

// NewWire leads from a free port of 127.0.0.1 to the database at addr, until Close.
func NewWire(t testing.TB, addr string) *Wire {
	t.Helper()
	api := &toxiproxy.ApiServer{Metrics: toxiproxy.NewMetricsContainer(nil)}
	api.Logger = newLike(api.Logger) // toxiproxy needs a logger, and a zero one is silent
	w := &Wire{proxy: toxiproxy.NewProxy(api, "database", "127.0.0.1:0", addr), cut: make(chan struct{})}
	added, err := w.proxy.Toxics.AddToxicJson(strings.NewReader(`{"type": "tap", "stream": "downstream"}`))
	if err == nil {
		added.Toxic.(*tap).wire = w
		err = w.proxy.Start()
	}
	if err != nil {
		t.Fatalf("start toxiproxy: %v", err)
	}
	return w
}

// newLike makes a zero value of a type without importing its package.
func newLike[T any](*T) *T { return new(T) }

// Addr is the host and port to connect to.
func (w *Wire) Addr() string { return w.proxy.Listen }

// Close ends every connection and frees the port.
func (w *Wire) Close() { w.proxy.Stop() }

// Delay adds whole milliseconds to each round trip.
func (w *Wire) Delay(t testing.TB, delay time.Duration) {
	t.Helper()
	toxic := fmt.Sprintf(`{"type": "latency", "stream": "downstream", "attributes": {"latency": %d}}`,
		delay.Milliseconds())
	if _, err := w.proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
		t.Fatalf("delay the wire: %v", err)
	}
}

// Cut ends the connections that are open. New ones work.
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.cut)
	w.cut = make(chan struct{})
}

// Sever ends the connections that are open, and every new one too. It is the last call before Close.
func (w *Wire) Sever() {
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.cut)
}

// LoseCommitAnswers cuts the connections of the next n requests after their COMMIT
// has taken effect, and before its answer arrives.
func (w *Wire) LoseCommitAnswers(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.toLose = n
}

// LostAnswers counts the answers to COMMIT that were kept back.
func (w *Wire) LostAnswers() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lost
}

func (w *Wire) loses(answer []byte) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.toLose == 0 || !commitAnswer.Match(answer) {
		return false
	}
	w.toLose, w.lost = w.toLose-1, w.lost+1
	return true
}

// tap is the toxic that sees what the database sends on one connection.
type tap struct{ wire *Wire }

func (t *tap) Pipe(stub *toxics.ToxicStub) {
	if interrupted := t.forward(stub); interrupted {
		return
	}
	stub.Close()
	for range stub.Input { // or the goroutine that feeds it would never end
	}
}

// forward is interrupted, and run again, when toxiproxy adds another toxic.
func (t *tap) forward(stub *toxics.ToxicStub) (interrupted bool) {
	t.wire.mu.Lock()
	cut := t.wire.cut
	t.wire.mu.Unlock()
	for {
		select {
		case <-cut:
			return false
		case <-stub.Interrupt:
			return true
		case chunk := <-stub.Input:
			if chunk == nil || t.wire.loses(chunk.Data) {
				return false
			}
			select {
			case stub.Output <- chunk:
			case <-cut:
				return false
			}
		}
	}
}
