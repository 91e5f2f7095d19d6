package server

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyATrustedProxySaysWhoTheClientIs(t *testing.T) {
	t.Parallel()
	const proxy, stranger = "192.0.2.1:4000", "203.0.113.9:4000"
	proxies, err := ParseProxies([]string{"192.0.2.1", "2001:db8:1::/48"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, peer   string
		forwardedFor []string
		want         string
	}{
		{"through the proxy", proxy, []string{"198.51.100.7"}, "198.51.100.7:0 https shop.example"},
		{"prepended", proxy, []string{"198.51.100.1, 192.0.2.1, 198.51.100.7"}, "198.51.100.7:0 https shop.example"},
		{"in an earlier line", proxy, []string{"198.51.100.1", "198.51.100.7"}, "198.51.100.7:0 https shop.example"},
		{"through two", proxy, []string{"junk, 2001:db8:2::1, 2001:db8:1::1"}, "[2001:db8:2::1]:0 https shop.example"},
		{"with ports", proxy, []string{"198.51.100.7:4444, 192.0.2.1:80"}, "198.51.100.7:0 https shop.example"},
		{
			"in brackets", proxy, []string{"[2001:db8:2::1]:4444,[2001:db8:1::1]"},
			"[2001:db8:2::1]:0 https shop.example",
		},
		{"unreadable", proxy, []string{"198.51.100.1, unknown"}, proxy + " https shop.example"},
		{"unsaid", proxy, nil, proxy + " https shop.example"},
		{"around the proxy", stranger, []string{"198.51.100.7"}, stranger + "  example.com"},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.RemoteAddr = c.peer
		request.Header = http.Header{
			"X-Forwarded-For": c.forwardedFor, forwardedProto: {"HTTPS, http"}, forwardedHost: {"shop.example"},
		}
		var got string
		proxies.unwrap(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			got = r.RemoteAddr + " " + r.Header.Get(forwardedProto) + " " + r.Host
		})).ServeHTTP(httptest.NewRecorder(), request)
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
