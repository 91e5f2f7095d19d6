package inventory

import (
	"cmp"
	"context"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

// PutProduct creates or changes a product. The catalogue is shared by all warehouses.
func (s *Store) PutProduct(
	ctx context.Context, call Call, sku string, r allocation.ProductRequest,
) (none Result[allocation.ProductReply], err error) {
	if err := call.Actor.Require(access.EditProducts); err != nil {
		return none, err
	}
	if err := cmp.Or(gs1.NormalizeBarcodes(&r), r.Check(sku)); err != nil {
		return none, err
	}
	return runAlone(ctx, s, unkeyedJob(call.Actor), func(stock *allocation.Stock) (*allocation.ProductReply, error) {
		return stock.PutProduct(sku, &r)
	})
}

// PutWarehouse creates or changes a warehouse.
func (s *Store) PutWarehouse(
	ctx context.Context, call Call, code string, r allocation.WarehouseRequest,
) (none Result[allocation.Warehouse], err error) {
	err = cmp.Or(call.Actor.Require(access.Administer), allocation.CheckCode("code", code, allocation.MaxWarehouseCode),
		fault.RequireText("name", r.Name, allocation.MaxName), checkTimeZone(r.TimeZone))
	if err != nil {
		return none, err
	}
	return runAlone(ctx, s, unkeyedJob(call.Actor), func(stock *allocation.Stock) (*allocation.Warehouse, error) {
		return stock.PutWarehouse(code, r)
	})
}

func checkTimeZone(name string) error {
	if err := fault.RequireText("time_zone", name, allocation.MaxName); err != nil {
		return err
	}
	// "Local" would mean something else on each server.
	if _, err := time.LoadLocation(name); err != nil || name == "Local" || name == "localtime" {
		return fault.BadField("time_zone", "warehouse.unknown_time_zone")
	}
	return nil
}
