package door

import (
	"net/http"
	"time"
)

// SlowTimeout is how long an import, an export or a reconciliation may take.
const SlowTimeout = 15 * time.Minute

// AllowSlow moves the connection's deadlines to SlowTimeout from now. A writer without a connection has none to move.
func AllowSlow(w http.ResponseWriter, r *http.Request) {
	connection, deadline := http.NewResponseController(w), time.Now().Add(SlowTimeout)
	if r.ContentLength != 0 {
		_ = connection.SetReadDeadline(deadline)
	}
	_ = connection.SetWriteDeadline(deadline)
}
