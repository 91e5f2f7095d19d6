package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const (
	forwardedFor   = "X-Forwarded-For"
	forwardedProto = "X-Forwarded-Proto"
	forwardedHost  = "X-Forwarded-Host"
)

// Proxies are the peers that may say for whom they forward a request.
type Proxies []netip.Prefix

// ParseProxies reads ranges such as 10.0.0.0/24, and single addresses.
func ParseProxies(texts []string) (Proxies, error) {
	var proxies Proxies
	for _, text := range texts {
		prefix, err := parseRange(strings.TrimSpace(text))
		switch {
		case err != nil || prefix.Addr().Is4In6():
			return nil, fmt.Errorf("%q is not an address or a range, such as 127.0.0.1 or 10.0.0.0/24", text)
		case prefix.Bits() == 0:
			return nil, fmt.Errorf("%s would let every client choose its address: name only your proxies", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

func parseRange(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}

// addressOf reads an address with or without a port. For other text it is invalid, and so in no range.
func addressOf(text string) netip.Addr {
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func (p Proxies) include(peer string) bool {
	address := addressOf(peer)
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// clientOf returns the last hop that is not a proxy. What comes before that is the client's own word.
func (p Proxies) clientOf(r *http.Request) netip.Addr {
	hops := strings.FieldsFunc(strings.Join(r.Header.Values(forwardedFor), ","), func(c rune) bool {
		return c == ',' || c == ' ' || c == '\t'
	})
	for _, hop := range slices.Backward(hops) {
		if !p.include(hop) {
			return addressOf(hop)
		}
	}
	return netip.Addr{}
}

// unwrap shows next each request as its client sent it: RemoteAddr, Host and X-Forwarded-Proto are the client's.
// Where no proxy is named, X-Forwarded-Proto passes from anyone: it only makes the sender's own cookies stricter.
func (p Proxies) unwrap(next http.Handler) http.Handler {
	if len(p) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.include(r.RemoteAddr) {
			p.believe(r)
		} else {
			r.Header.Del(forwardedProto)
		}
		next.ServeHTTP(w, r)
	})
}

func (p Proxies) believe(r *http.Request) {
	if client := p.clientOf(r); client.IsValid() {
		r.RemoteAddr = netip.AddrPortFrom(client, 0).String()
	}
	if host := outermost(r, forwardedHost); host != "" {
		r.Host = host
	}
	r.Header.Set(forwardedProto, strings.ToLower(outermost(r, forwardedProto)))
}

// outermost is what the proxy nearest to the client put in a header that each proxy adds to.
func outermost(r *http.Request, header string) string {
	first, _, _ := strings.Cut(r.Header.Get(header), ",")
	return strings.TrimSpace(first)
}
