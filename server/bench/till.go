package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

// replyTimeout is well above the time for which a server lets a request wait.
const replyTimeout = 30 * time.Second

// ErrTurnedAway is a 503 that changed nothing. A Load counts it, and goes on.
var ErrTurnedAway = errors.New("the server turned the request away")

// Target is a server that speaks plain HTTP.
type Target struct {
	Addr, Token string
	// RandomKeys sends idempotency keys that are scattered like UUIDs. Otherwise each till counts its own.
	RandomKeys bool
}

// Till sends one request at a time on a connection of its own. It takes much
// less of the machine than an http.Client, and so leaves more to the server.
type Till struct {
	target         Target
	conn           net.Conn
	replies        *bufio.Reader
	name, sent     uint64
	request, reply bytes.Buffer
}

func (target Target) dial() (*Till, error) {
	t := &Till{target: target, replies: bufio.NewReader(nil), name: rand.Uint64()}
	return t, t.connect()
}

func (t *Till) connect() (err error) {
	if t.conn == nil {
		t.conn, err = net.DialTimeout("tcp", t.target.Addr, replyTimeout)
		t.replies.Reset(t.conn)
	}
	return err
}

func (t *Till) hangUp() {
	if t.conn != nil {
		_ = t.conn.Close()
		t.conn = nil
	}
}

// Send makes a request such as "POST /v1/allocations", under a new key. Any
// reply but a success is an error. The body that it returns lasts until the next call.
func (t *Till) Send(request, body string) ([]byte, error) {
	t.sent++
	if t.target.RandomKeys {
		t.name = rand.Uint64()
	}
	t.request.Reset()
	fmt.Fprintf(&t.request, "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nIdempotency-Key: "+
		"%016x:%010d\r\nContent-Length: %d\r\n\r\n%s",
		request, t.target.Addr, t.target.Token, t.name, t.sent, len(body), body)
	status, err := t.exchange()
	switch reply := t.reply.Bytes(); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", request, err)
	case status < http.StatusMultipleChoices:
		return reply, nil
	case status == http.StatusServiceUnavailable && !bytes.Contains(reply, []byte(`"outcome_unknown"`)):
		return nil, ErrTurnedAway
	default:
		return nil, fmt.Errorf("%s: %d %s", request, status, reply)
	}
}

func (t *Till) exchange() (status int, err error) {
	if err := t.connect(); err != nil {
		return 0, err
	}
	if err := t.conn.SetDeadline(time.Now().Add(replyTimeout)); err != nil {
		return 0, err
	}
	if _, err := t.request.WriteTo(t.conn); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(t.replies, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	t.reply.Reset()
	_, err = t.reply.ReadFrom(response.Body)
	if response.Close {
		t.hangUp()
	}
	return response.StatusCode, err
}
