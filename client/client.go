// Package client calls fefo from a till. Each call happens at most once,
// however often it is repeated, also across a reboot of the till.
//
// The till keeps no state here. It saves an Action with its basket before the
// call, and after a crash makes the same call again.
package client

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Defaults of a Config.
const (
	DefaultPatience       = 15 * time.Second
	DefaultAttemptTimeout = 5 * time.Second
)

// Config describes one till. The first four fields are required.
type Config struct {
	Server    string // such as https://stock.example.com
	Token     string
	Warehouse string
	TillID    string // unique in the warehouse, and the same after a reboot

	Patience       time.Duration // for a call with all its retries; its context may set less
	AttemptTimeout time.Duration
	Transport      http.RoundTripper // http.DefaultTransport unless set
}

// Client is safe for concurrent use.
type Client struct {
	config     Config
	confirming sync.Map // the id of the hold of each Action whose Confirm got no answer
}

// New checks the config, and makes no call.
func New(config Config) (*Client, error) {
	if server, err := url.Parse(config.Server); err != nil || server.Host == "" || server.Scheme != "http" &&
		server.Scheme != "https" {
		return nil, errors.New("fefo: Server must be a URL such as http://127.0.0.1:8080")
	}
	config.Token = strings.TrimSpace(config.Token)
	if config.Token == "" || config.Warehouse == "" || config.TillID == "" {
		return nil, errors.New("fefo: Token, Warehouse and TillID are required")
	}
	config.Server, config.Transport = strings.TrimRight(config.Server, "/"),
		cmp.Or(config.Transport, http.DefaultTransport)
	config.Patience, config.AttemptTimeout = cmp.Or(config.Patience, DefaultPatience),
		cmp.Or(config.AttemptTimeout, DefaultAttemptTimeout)
	return &Client{config: config}, nil
}

// Action names one thing that the till does to an order.
type Action struct {
	// OrderRef must never repeat on this till: if receipt numbers start again each day, put the date in it.
	OrderRef string
	// Number counts the order's actions: say 1 for the hold, 2 for its confirmation, 3 for a return.
	// Trying again after a refusal is a new action. Trying again after ErrNoAnswer is not.
	Number int
}

// Next returns the order's following action.
func (a Action) Next() Action { return Action{a.OrderRef, a.Number + 1} }

// maxPlainKey leaves room for offlineSuffix in the 255 characters of a key.
const (
	maxPlainKey   = 240
	offlineSuffix = ":offline"
)

// Key returns the action's idempotency key, such as "T7:1042:1". No other till, order or number has it.
func (c *Client) Key(action Action) string {
	key := fmt.Sprintf("%s:%s:%d", url.QueryEscape(c.config.TillID), url.QueryEscape(action.OrderRef), action.Number)
	if len(key) > maxPlainKey {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	}
	return key
}
