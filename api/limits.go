package api

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/fefo/fefo/internal/fault"
)

// Limits on a request. Package budget has those on all requests together.
const (
	MaxBodyBytes    = 4 << 20
	MaxBodyValues   = 50_000   // JSON values in a body: a short text can stand for a huge list
	MaxListItems    = 20_000   // in one list of a body; most lists have a lower limit of their own
	MaxHeaderBytes  = 16 << 10 // with the URL
	MaxConnections  = 8192
	ConnectionsEach = 8000 // from one address, which may be a proxy that was not named
	MaxKeptAlive    = 3072 // with more connections open, each ends with its reply
)

// Limits on a slow client.
const (
	HeaderTimeout = 10 * time.Second
	ReadTimeout   = 30 * time.Second // for the whole request
	WriteTimeout  = 60 * time.Second // for the reply; for an export, for each part of it
	IdleTimeout   = 2 * time.Minute
)

// rates has a limiter for each valid token that has called.
type rates struct{ limiters sync.Map }

// take allows a burst of one second's requests.
func (r *rates) take(token string, perSecond int) error {
	limiter, ok := r.limiters.Load(token)
	if !ok {
		limiter, _ = r.limiters.LoadOrStore(token, rate.NewLimiter(rate.Limit(perSecond), perSecond))
	}
	if !limiter.(*rate.Limiter).Allow() {
		return fault.RateLimited.Because("request.rate_limited", fault.Int("max", perSecond))
	}
	return nil
}
