package webhook

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"syscall"

	"github.com/fefo/fefo/internal/fault"
)

// otherMetadata is where clouds serve a machine's credentials outside the link-local ranges.
var otherMetadata = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"),
	netip.MustParsePrefix("64:ff9b::169.254.0.0/112"), // link-local through NAT64
}

// isRefused leaves loopback and private addresses open: a shop's receivers live there.
func isRefused(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return address.IsLinkLocalUnicast() || address.IsMulticast() || address.IsUnspecified() ||
		slices.ContainsFunc(otherMetadata, func(p netip.Prefix) bool { return p.Contains(address) })
}

// checkURL resolves no name, since the answer may change. checkDial has the last word.
func checkURL(text string) error {
	if err := fault.RequireText("url", text, MaxURLLength); err != nil {
		return err
	}
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return fault.BadField("url", "webhook.not_an_address")
	}
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return fault.BadField("url", "webhook.bad_port")
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil && isRefused(ip) {
		return fault.BadField("url", "webhook.refused_address")
	}
	return nil
}

// checkDial sees each address after its name is resolved, and before a packet is sent.
func checkDial(_, hostPort string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(hostPort)
	if err == nil && isRefused(target.Addr()) {
		return fmt.Errorf("%s is a link-local, multicast, unspecified or cloud metadata address", target.Addr())
	}
	return err
}
