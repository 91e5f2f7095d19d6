package webhook

import (
	"runtime"
	"testing"
	"time"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/events"
)

// Both checks only read the text: nothing is dialled.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	t.Parallel()
	for host, refused := range map[string]bool{
		"169.254.1.2": true, "[fe80::1]": true, "[::ffff:169.254.1.2]": true, "[64:ff9b::a9fe:102]": true,
		"0.0.0.0": true, "[::]": true, "224.0.0.1": true,
		"127.0.0.1": false, "10.1.2.3": false, "192.0.2.1": false, "[2001:db8::1]": false,
	} {
		if got := checkURL("http://"+host+"/hook") != nil; got != refused {
			t.Errorf("%s in a URL: refused = %t", host, got)
		}
		if got := checkDial("tcp", host+":80", nil) != nil; got != refused {
			t.Errorf("%s as a resolved name: refused = %t", host, got)
		}
	}
}

func TestBadURLOrTypeIsRefusedByName(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"", "example.com/hook", "ftp://example.com", "http://", "http://example.com:99999", "http://a b/",
		"http://a/\x00",
	} {
		if err := fault.As(WebhookRequest{URL: url}.check()); err == nil || err.Errors[0].Field != "url" {
			t.Errorf("%q: %v", url, err)
		}
	}
	if err := fault.As(WebhookRequest{URL: "https://example.com", Types: []string{sale, "sale"}}.check()); err == nil ||
		err.Errors[0].Field != "types[1]" {
		t.Errorf("an unknown type: %v", err)
	}
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	t.Parallel()
	for failures, most := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 5: 16 * time.Second, 10: maxBackoff, 1 << 20: maxBackoff,
	} {
		if wait := backoff(failures); wait > most || wait < most*4/5 {
			t.Errorf("after %d failures the wait is %s, want about %s", failures, wait, most)
		}
	}
}

func TestDeliveriesSlowDownOnlyDuringARush(t *testing.T) {
	t.Parallel()
	var p pace
	cores, now := runtime.GOMAXPROCS(0), time.Now()
	head, budget := events.Position(1e9), rushDeliveriesPerCore*cores
	p.observe(head, now)
	for _, second := range []struct {
		eventsPerCore int
		rest          time.Duration
	}{{rushEventsPerCore / 2, 0}, {rushEventsPerCore * 2, time.Second}, {0, 0}} {
		head, now = head+events.Position(second.eventsPerCore*cores), now.Add(time.Second)
		p.observe(head, now)
		if first, other := p.restAfter(budget, now), p.restAfter(budget, now); first != second.rest ||
			other != 2*second.rest {
			t.Errorf("at %d events a core, two receivers rest %s and %s", second.eventsPerCore, first, other)
		}
	}
}

func TestRetryAfterIsReadAsSecondsOrADateUpToTheLongestBackoff(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 3, 10, 9, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "90": 90 * time.Second, "99999999999999": maxBackoff,
		"Wed, 10 Mar 2027 09:02:00 GMT": 2 * time.Minute,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: %s, want %s", header, got, want)
		}
	}
}
