package importer

import "github.com/fefo/fefo/allocation"

func (run *importRun) finish() (*Import, error) {
	all := &run.unlocked
	all.errors.Merge(&run.locked.errors.Problems)
	if err := all.errors.err(); err != nil {
		return nil, err
	}
	all.add(&run.locked)
	reply := run.summary()
	all.report(&reply)
	if run.options.Warehouse == "" {
		reply.Warehouses = run.parts()
	} else {
		reply.ID = run.ids[run.Warehouses[0].ID]
	}
	if !run.options.DryRun {
		run.announce(&reply)
	}
	return &reply, nil
}

func (run *importRun) parts() []WarehouseImport {
	rows, quantities := map[allocation.WarehouseID]int{}, map[allocation.WarehouseID]amount{}
	for i := range run.Rows {
		id := run.warehouseOf(&run.Rows[i]).ID
		rows[id], quantities[id] = rows[id]+1, quantities[id].Add(run.Rows[i].Quantity)
	}
	return allocation.Map(run.Warehouses, func(w *allocation.Warehouse) WarehouseImport {
		t := run.unlocked.byWarehouse[w.ID]
		return WarehouseImport{
			ID: run.ids[w.ID], Warehouse: w.Code, Rows: rows[w.ID], TotalQuantity: quantities[w.ID],
			TotalCost: t.totalCost, BatchesCreated: t.batchesCreated, RowsCounted: t.rowsCounted,
			DifferenceCount: t.differenceCount, CostChange: t.costChange,
		}
	})
}

// announce tells each warehouse of its own part alone, since the others may be closed to whoever follows it.
func (run *importRun) announce(reply *Import) {
	if len(reply.Warehouses) == 0 {
		run.t.Stock.Announce(allocation.ImportCompleted, reply.ID.Warehouse, reply)
	}
	for _, part := range reply.Warehouses {
		run.t.Stock.Announce(allocation.ImportCompleted, part.ID.Warehouse, &part)
	}
}
