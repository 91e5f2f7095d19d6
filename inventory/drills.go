package inventory

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// DrillRecord is a mock recall as it is stored.
type DrillRecord = store.Drill

// KeepDrill stores what a mock recall found, once under a key. Write makes the record and the reply, given their id.
func KeepDrill[Reply any](
	ctx context.Context, s *Store, call Call, r allocation.RecallRequest,
	write func(allocation.ID) (DrillRecord, *Reply, error),
) (Result[Reply], error) {
	j := newJob(call, keyed{scope: store.DrillScope, action: "drill"}, r)
	if call.Key != "" {
		// A drill's key may be any text, and may come again with another drill.
		j.Key.Text = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %q %q", j.Hash, call.Actor.Name, call.Key)))
	}
	j.Steps = func(t *store.Txn) (store.Reply, error) {
		id, err := store.Decide(t, func(s *allocation.Stock) (allocation.ID, error) { return s.NewID(0), nil })
		if err != nil {
			return nil, err
		}
		record, reply, err := write(id)
		record.ID, record.Reach = id, call.Actor.Warehouses
		t.QueueDrill(record)
		return reply, err
	}
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[Reply](j)
}
