package budget

import (
	"context"
	"net/netip"
)

// Caller is who a share belongs to.
type Caller struct{ kind, name string }

// theServer is the caller of work that names none. Only the total limits it.
var theServer Caller

// Token is a system that calls the API. It goes by the secret, since tokens may have the same name.
func Token(secret string) Caller { return Caller{"token", secret} }

// Person is someone who has signed in, with all their sessions.
func Person(account string) Caller { return Caller{"person", account} }

// Stranger is whoever calls from an address, as in http.Request.RemoteAddr, and is not known yet.
func Stranger(remoteAddr string) Caller { return Caller{"stranger", NetworkOf(remoteAddr)} }

// NetworkOf reduces a request's RemoteAddr to what one subscriber controls:
// an IPv4 address, or an IPv6 /64.
func NetworkOf(remoteAddr string) string {
	peer, err := netip.ParseAddrPort(remoteAddr)
	if err != nil {
		return "unknown"
	}
	address := peer.Addr().Unmap()
	if address.Is4() {
		return address.String()
	}
	return netip.PrefixFrom(address, 64).Masked().String()
}

type callerKey struct{}

// For charges to the caller whatever is taken under the context that it returns.
func For(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

func callerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
