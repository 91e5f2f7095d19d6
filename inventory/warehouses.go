package inventory

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// WarehouseRequest creates or replaces a warehouse.
type WarehouseRequest struct {
	Name            string `json:"name"`
	TimeZone        string `json:"time_zone" doc:"An IANA name, such as Europe/Paris. Its calendar decides when stock expires."`
	ExpectedVersion *int64 `json:"expected_version,omitzero" doc:"Refuse unless the warehouse is at this version; 0 for one that does not exist yet."`
}

func checkTimeZone(name string) error {
	if err := fault.RequireText("time_zone", name, MaxName); err != nil {
		return err
	}
	// "Local" would mean something else on each server.
	if _, err := time.LoadLocation(name); err != nil || name == "Local" || name == "localtime" {
		return fault.Invalid("time_zone", "must be an IANA time zone, such as Europe/Paris or UTC")
	}
	return nil
}

const putWarehouseSQL = `INSERT INTO warehouses (id, code, name, time_zone, version)
	SELECT coalesce(max(id), 0) + 1, $1, $2, $3, $4 FROM warehouses
	ON CONFLICT (code) DO UPDATE SET name = excluded.name, time_zone = excluded.time_zone, version = excluded.version`

// PutWarehouse changes nothing, and announces nothing, when the warehouse is as asked already.
func (s *Store) PutWarehouse(ctx context.Context, call Call, code string, request WarehouseRequest) (Result[allocation.Warehouse], error) {
	if err := cmp.Or(call.Actor.Require(access.Administer), checkCode("code", code, MaxWarehouseCode),
		fault.RequireText("name", request.Name, MaxName), checkTimeZone(request.TimeZone)); err != nil {
		return Result[allocation.Warehouse]{}, err
	}
	return runUnkeyed[allocation.Warehouse](ctx, s, call.Actor, func(t *txn.Txn) ([]byte, error) {
		var was allocation.Warehouse
		var id allocation.WarehouseID
		// One at a time, so that two new warehouses cannot pick the same id.
		t.Queue(`SELECT pg_advisory_xact_lock(hashtext('fefo.warehouses'))`)
		t.QueueEach(func(rows pgx.Rows) error { return rows.Scan(&id, &was.Code, &was.Name, &was.TimeZone, &was.Version) },
			`SELECT id, code, name, time_zone, version FROM warehouses WHERE code = $1`, code)
		t.AfterLocks()
		if err := t.Send(); err != nil {
			return nil, err
		}
		w := allocation.Warehouse{Code: code, Name: request.Name, TimeZone: request.TimeZone, Version: was.Version}
		if w == was {
			return json.Marshal(w)
		}
		if seen := request.ExpectedVersion; seen != nil && *seen != was.Version {
			return nil, fault.New(fault.VersionConflict, "someone else has changed %s, so nothing was saved; check it as it is now", code)
		}
		w.Version++
		if w.Version > 1 && w.TimeZone != was.TimeZone {
			t.ChangeCatalogue()
			t.ReviewHoldsIn(id)
		}
		t.Write(putWarehouseSQL, w.Code, w.Name, w.TimeZone, w.Version)
		return t.Announce(txn.Event{Type: WarehouseSaved, ObjectID: code, Version: w.Version}, w)
	})
}
