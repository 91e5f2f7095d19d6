package api

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/internal/database"
)

// The headers of this API, spelled as net/http keeps them.
const (
	headerIdempotencyKey   = "Idempotency-Key"
	headerReplayed         = "Idempotent-Replayed"
	headerConsistencyToken = "Consistency-Token"
	headerRemainingTokens  = "Remaining-Tokens"
	headerLink             = "Link"
)

// Header values that all replies share, to spare an allocation each.
var (
	typeJSON    = []string{"application/json"}
	typeProblem = []string{"application/problem+json"}
	valueTrue   = []string{"true"}
)

// send writes a whole reply. A client that has gone needs no error.
func send(w http.ResponseWriter, status int, contentType []string, body []byte) {
	header := w.Header()
	header["Content-Type"] = contentType
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

// encode replaces broken UTF-8, which a message may quote from the request.
func encode(value any, options ...json.Options) ([]byte, error) {
	return json.Marshal(value, append(options, jsontext.AllowInvalidUTF8(true))...)
}

// reply sends what a method returned, or passes its error on.
func (c *call) reply(value any, err error) error {
	if err != nil {
		return err
	}
	if c.status == http.StatusNoContent {
		c.w.WriteHeader(c.status)
		return nil
	}
	body, err := encode(value)
	if err != nil {
		return err
	}
	return c.sendJSON(body)
}

func (c *call) sendJSON(body []byte) error {
	if err := c.budgets.HoldReply(c.ctx, &c.held, c.r, len(body)); err != nil {
		return err
	}
	send(c.w, c.status, typeJSON, body)
	return nil
}

func (c *call) setConsistencyToken(token database.Token) {
	if token != "" {
		c.w.Header()[headerConsistencyToken] = []string{string(token)}
	}
}
