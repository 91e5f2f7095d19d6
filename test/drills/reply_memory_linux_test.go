package drills

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// The picks of an order that runs alone, and of one that just fits a group.
const manyPicks, groupPicks = 10_000, 1990

// farAway has a network's packets. With those of loopback, the kernel would take a whole reply off the server's hands.
var farAway = net.Dialer{Control: func(_, _ string, conn syscall.RawConn) error {
	return conn.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 1400)
	})
}}

// crowd sends so many requests at once, and reads only the head of each reply. The connections stay open.
func crowd(t *testing.T, server *fefotest.Process, count int, request func(i int) string) (statuses map[int]int) {
	var conns []net.Conn
	for i := range count {
		conn, err := farAway.Dial("tcp", strings.TrimPrefix(server.Admin().URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_, _ = conn.Write([]byte(request(i))) // a failure shows as no reply
		conns = append(conns, conn)
	}
	began := time.Now()
	wantStatus(t, "another token's sale", sale{"W1", t.Name()}.sendOnce(t, server), http.StatusCreated)
	took := time.Since(began)
	statuses = map[int]int{}
	for _, conn := range conns {
		head, err := bufio.NewReader(conn).ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		status, _ := strconv.Atoi(strings.Fields(head)[1])
		statuses[status]++
	}
	t.Logf("%v; another token's sale took %v; %d MiB so far", statuses, took, server.PeakMemory(t)>>20)
	return statuses
}

func TestOneCallersLargeRepliesStayWithin512MiB(t *testing.T) {
	t.Parallel()
	server := fefotest.ServeWithin(t, 512<<20, "--database-url", pgtest.URL(t))
	stock(t, server, plenty, "W1")
	admin, file := server.Admin(), []byte("sku,lot,expiry,quantity\n")
	for i := range manyPicks + groupPicks {
		file = fmt.Appendf(file, "BIG,L%d,2099-01-01,1\n", i)
	}
	admin.Must(t, "POST /v1/imports?warehouse=W1", string(file))
	const order = `{"warehouse": "W1", "mode": "hold", "lines": [{"sku": "BIG", "quantity": %d}]}`
	large := admin.Must(t, sell, fmt.Sprintf(order, manyPicks)).Get("id")
	grouped := admin.Must(t, sell, fmt.Sprintf(order, groupPicks)).Get("id")
	session, _, _ := strings.Cut(signIn(t, server, "", servertest.AdminPassword).Header.Get("Set-Cookie"), ";")
	const later = `{"hold_seconds": 5000}`
	for _, c := range []struct {
		name, request, key, body string
		count                    int
	}{
		{"replays", "POST /v1/allocations/" + large + "/extend", "same", later, 400},
		{"writes", "POST /v1/allocations/" + grouped + "/extend", "key-#", later, 400},
		{"reads", "GET /v1/allocations/" + large, "", "", 100},
		{"pages", "GET /orders/" + large, "", "", 120},
	} {
		t.Run(c.name, func(t *testing.T) {
			token := admin.Must(t, "POST /v1/tokens", `{"name": "hog", "role": "pos"}`).Get("token")
			statuses := crowd(t, server, c.count, func(i int) string {
				return fmt.Sprintf("%s HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\nCookie: %s\r\n"+
					"Idempotency-Key: %s\r\nContent-Length: %d\r\n\r\n%s",
					c.request, token, session, strings.ReplaceAll(c.key, "#", strconv.Itoa(i)), len(c.body), c.body)
			})
			served := statuses[http.StatusOK] + statuses[http.StatusCreated]
			if served == 0 || served+statuses[http.StatusServiceUnavailable] != c.count {
				t.Errorf("want some served and the rest refused, got %v", statuses)
			}
		})
	}
}
