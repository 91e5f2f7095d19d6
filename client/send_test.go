package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fefo/fefo/client"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/servertest"
)

func answer(status int, retryAfter, body string) (*http.Response, error) {
	return &http.Response{
		StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}},
		Body: io.NopCloser(strings.NewReader(body)),
	}, nil
}

func TestASaleGetsThroughABadNetworkOnce(t *testing.T) {
	var times []time.Time
	s := openShop(t).behind(func(_ *http.Request, deliver delivery) (*http.Response, error) {
		switch times = append(times, time.Now()); len(times) {
		case 1:
			return answer(http.StatusServiceUnavailable, "1", `{"code": "outcome_unknown"}`)
		case 2:
			return loseReply(deliver)
		case 3:
			return answer(http.StatusBadGateway, "", "<h1>Bad gateway</h1>")
		case 4:
			return answer(http.StatusOK, "", "<h1>Sign in to the Wi-Fi</h1>")
		}
		return deliver()
	})
	s.want("confirmed: 3 A")(s.till().Sell(t.Context(), first, milk(3)))
	s.wantAvailable("7")
	if times[1].Sub(times[0]) < time.Second {
		t.Error("Retry-After was not honoured")
	}
}

func TestARateLimitedTillWaitsItsTurn(t *testing.T) {
	s := openShop(t)
	s.config.Server = servertest.Start(t, server.Config{DatabaseURL: s.databaseURL, RateLimit: 1}).URL
	for number := range 3 {
		s.want("confirmed: 1 A")(s.till().Sell(t.Context(), client.Action{OrderRef: "1", Number: number}, milk(1)))
	}
	s.wantAvailable("7")
}

func TestAnAttemptThatHangsIsMadeAgain(t *testing.T) {
	attempts := 0
	s := openShop(t).behind(func(r *http.Request, deliver delivery) (*http.Response, error) {
		attempts++
		if attempts > 1 {
			return deliver()
		}
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
	s.config.AttemptTimeout = 2 * time.Second
	s.want("confirmed: 3 A")(s.till().Sell(t.Context(), first, milk(3)))
}

func TestOnlyAnAnswerThatDecidesTheActionIsARefusal(t *testing.T) {
	s, attempts := openShop(t), 0
	s.config.Token = "revoked"
	if _, err := s.till().Sell(t.Context(), first, milk(1)); !errors.Is(err, client.Unauthenticated) ||
		errors.Is(err, client.ErrNoAnswer) {
		t.Errorf("got %v, want a plain refusal", err)
	}
	s.wantError(client.ErrNoAnswer)(s.behind(func(_ *http.Request, deliver delivery) (*http.Response, error) {
		attempts++
		if attempts == 1 {
			return nil, errCut
		}
		return deliver()
	}).till().Sell(t.Context(), first, milk(1)))
	// It gives up at once, and not after the hour.
	s.wantError(client.ErrNoAnswer)(s.behind(func(*http.Request, delivery) (*http.Response, error) {
		return answer(http.StatusTooManyRequests, "3600", `{"code": "rate_limited"}`)
	}).till().Sell(t.Context(), first, milk(1)))
}

func TestAnOfflineSaleCountsOnceWhateverBecameOfTheFirstAttempt(t *testing.T) {
	s, soldAt := openShop(t), time.Now()
	ctx, giveUp := context.WithCancel(t.Context())
	s.wantError(client.ErrNoAnswer)(s.behind(func(_ *http.Request, deliver delivery) (*http.Response, error) {
		defer giveUp()
		return loseReply(deliver)
	}).till().Sell(ctx, first, milk(3)))
	s.want("confirmed: 3 A")(s.till().SellOffline(t.Context(), first, milk(3), soldAt))
	s.wantAvailable("7")

	lost, basket := client.Action{OrderRef: "18", Number: 1}, milk(8)
	basket.FallbackWarehouses = []string{"W1"}
	cut := s.behind(func(*http.Request, delivery) (*http.Response, error) { return nil, errCut })
	cut.config.Patience = 300 * time.Millisecond
	s.wantError(client.ErrNoAnswer)(cut.till().Sell(t.Context(), lost, basket))
	for range 2 {
		if sale := s.want("confirmed: 2 A 5 B")(s.till().SellOffline(t.Context(), lost, basket,
			soldAt)); sale.Discrepancies[0].Kind != "shortfall" {
			t.Errorf("got %+v", sale.Discrepancies)
		}
	}
	s.want("confirmed: 2 A 5 B")(s.till().Sell(t.Context(), lost, basket)) // it turns up late
}

func TestAnOfflineSaleConfirmsTheHoldWhoseConfirmWasLost(t *testing.T) {
	for name, reboots := range map[string]bool{"the same client": false, "after a reboot": true} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t)
			var isCut atomic.Bool
			flaky := s.behind(func(_ *http.Request, deliver delivery) (*http.Response, error) {
				if isCut.Load() {
					return nil, errCut
				}
				return deliver()
			})
			flaky.config.Patience = time.Second
			till, payment := flaky.till(), client.Action{OrderRef: first.OrderRef, Number: 2}
			hold := s.want("held: 5 A")(till.Hold(t.Context(), first, milk(5), 0))
			isCut.Store(true)
			s.wantError(client.ErrNoAnswer)(till.Confirm(t.Context(), payment, hold.ID))
			isCut.Store(false)
			if reboots {
				till = s.till()
			}
			soldAt := time.Now()
			for range 2 {
				if sale := s.want("confirmed: 5 A")(till.SellOffline(t.Context(), payment, milk(5),
					soldAt)); sale.ID != hold.ID {
					t.Errorf("sold as %s, beside the hold %s", sale.ID, hold.ID)
				}
			}
			s.want("confirmed: 5 A")(till.Confirm(t.Context(), payment, hold.ID)) // it turns up late
			s.wantAvailable("5")
		})
	}
}
