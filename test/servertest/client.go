package servertest

import (
	"cmp"
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Client calls a server with one token.
type Client struct {
	URL   string
	Token string
	HTTP  *http.Client // http.DefaultClient unless set
}

// As returns a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// Reply is a whole HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request such as "POST /v1/allocations", under a new idempotency key.
// headers are names and values in turn; an empty value leaves that header out.
func (c Client) Do(t testing.TB, request, body string, headers ...string) Reply {
	t.Helper()
	reply, err := c.Try(t, request, strings.NewReader(body), headers...)
	if err != nil {
		t.Fatalf("%s: %v", request, err)
	}
	return reply
}

// Try is Do for a request that may get no reply, or that another goroutine sends.
func (c Client) Try(t testing.TB, request string, body io.Reader, headers ...string) (Reply, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(t.Context(), method, c.URL+path, body)
	if err != nil {
		return Reply{}, err
	}
	r.Header.Set("Authorization", "Bearer "+c.Token)
	r.Header.Set("Idempotency-Key", rand.Text())
	for ; len(headers) >= 2; headers = headers[2:] {
		r.Header.Del(headers[0])
		if headers[1] != "" {
			r.Header.Set(headers[0], headers[1])
		}
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(r)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header}
	reply.Body, err = io.ReadAll(response.Body)
	return reply, err
}

// Must is Do for a request that has to succeed.
func (c Client) Must(t testing.TB, request, body string, headers ...string) Reply {
	t.Helper()
	reply := c.Do(t, request, body, headers...)
	if reply.Status >= http.StatusMultipleChoices {
		t.Fatalf("%s: %d %s", request, reply.Status, reply.Body)
	}
	return reply
}

// Get returns the JSON value at a path such as "lines.0.sku": a string without
// its quotes, any other value as JSON, and "" when there is none.
func (r Reply) Get(path string) string {
	value := jsontext.Value(r.Body)
	for step := range strings.SplitSeq(path, ".") {
		var list []jsontext.Value
		var object map[string]jsontext.Value
		if at, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &list) == nil && at < len(list) {
			value = list[at]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[step]
		} else {
			return ""
		}
	}
	var text string
	if value.Kind() == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

var noticeText = regexp.MustCompile(`(\{"recall_id":"[^"]*","warehouse":"[^"]*"),"sku":[^}]*`)

// AsStored returns the body as the database keeps it, with only a reference in each notice of a recall's own stock.
func (r Reply) AsStored() string {
	return noticeText.ReplaceAllStringFunc(strings.TrimSpace(string(r.Body)), func(notice string) string {
		if strings.Contains(notice, `"repacked_from":`) {
			return notice
		}
		return noticeText.ReplaceAllString(notice, "$1")
	})
}
