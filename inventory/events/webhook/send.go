package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/fefo/fefo/inventory/events"
)

const (
	// Lanes is how many requests one receiver gets at once.
	Lanes = 4
	// RequestTimeout is how long a receiver has to answer.
	RequestTimeout = 10 * time.Second
	// pageTime is how long a page may go on starting requests, so that progress is saved within the lease.
	pageTime      = 2 * time.Second
	maxReplyBytes = 64 << 10
)

// newClient uses no proxy, which would dial where checkDial cannot see.
func newClient() *http.Client {
	return &http.Client{
		Timeout:       RequestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            (&net.Dialer{Control: checkDial, Timeout: RequestTimeout}).DialContext,
			TLSHandshakeTimeout:    RequestTimeout,
			MaxIdleConnsPerHost:    4 * Lanes,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: maxReplyBytes,
			DisableCompression:     true,
		},
	}
}

// sendPage returns how many of the first events the receiver has accepted, and
// the failure if there was one. The events of one object share a lane, and so
// keep their order.
func (s *Service) sendPage(ctx context.Context, to *receiver, page []events.Event) (accepted int, failure error) {
	deadline := time.Now().Add(pageTime)
	done := make([]bool, len(page))
	var failed atomic.Pointer[error]
	var lanes sync.WaitGroup
	for lane := range uint32(Lanes) {
		lanes.Go(func() {
			for i, event := range page {
				if crc32.ChecksumIEEE([]byte(event.ObjectID))%Lanes != lane {
					continue
				}
				if failed.Load() != nil || i > 0 && time.Now().After(deadline) {
					return
				}
				err := s.send(ctx, to, event)
				s.metrics.WebhookDelivery(err == nil)
				done[i] = err == nil
				if !done[i] {
					failed.CompareAndSwap(nil, new(fmt.Errorf("event %s: %w", event.ID, err)))
				}
			}
		})
	}
	lanes.Wait()
	if first := failed.Load(); first != nil {
		failure = *first
	}
	return slices.Index(append(done, false), false), failure
}

func (s *Service) send(ctx context.Context, to *receiver, event events.Event) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	id, now := event.ID.String(), time.Now()
	signature, err := to.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "fefo")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	request.Header["Idempotency-Key"] = nil // not sent; lets the client resend when a kept connection turns out closed
	reply, err := s.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the URL, which may hold a secret
	} else if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // so that the connection can be kept
	if reply.StatusCode/100 != 2 {
		return &rejection{reply.StatusCode, retryAfter(reply.Header.Get("Retry-After"), time.Now())}
	}
	return nil
}

// rejection is an answer other than 2xx.
type rejection struct {
	status int
	wait   time.Duration // that the receiver asked for
}

func (r *rejection) Error() string {
	text := fmt.Sprintf("the receiver answered %d %s", r.status, http.StatusText(r.status))
	if r.status == http.StatusGone {
		text += ", so nothing more is sent until a replay"
	}
	return text
}

// retryAfter reads seconds or a date, up to maxBackoff. Anything else is no wait.
func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return min(at.Sub(now), maxBackoff)
	}
	seconds, _ := strconv.ParseUint(header, 10, 31)
	return min(time.Duration(seconds)*time.Second, maxBackoff)
}
