package inventory_test

import (
	"strings"
	"testing"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/fault"
)

// So a file that loaded once replays, even where today's rules or this server's memory would refuse it.
func TestAnImportsKeyIsLookedUpBeforeItsFileIsRefused(t *testing.T) {
	s := newShop(t)
	call := s.call()
	send := func(file string) fault.Code {
		options := importer.Options{Warehouse: s.warehouse}
		_, err := s.store.Import(t.Context(), call, options, strings.NewReader(file))
		return fault.CodeOf(err)
	}
	const unclear = "sku,qty,Hold reason\nSALT,5,Damp\n"
	s.want("under a new key", send(unclear), string(fault.InvalidFile))
	send("sku,qty\nSALT,5\n")
	s.want("under a stored key", send(unclear), string(fault.IdempotencyKeyReused))
	s.wantImported("SALT  5")
}
