package console

import (
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
	"github.com/fefo/fefo/inventory/reconcile"
	"github.com/fefo/fefo/inventory/reconcile/audit"
)

const (
	// staleHoldMinutes is when an open order has waited long enough to be asked about.
	staleHoldMinutes = 4 * 60
	// attentionRows bounds each kind of thing that the overview lists.
	attentionRows = 4
	// backupOverdue leaves a daily backup some time to be written, as the shipped alert does.
	backupOverdue = 26 * time.Hour
)

func (c *Console) overviewScreens() []screen {
	return []screen{
		{path: "/{$}", load: goHome},
		{path: "/overview", section: "overview", template: "overview", load: loadOverview},
		{
			path: "/books", section: "overview", template: "books", load: loadBooks,
			actions: actions{"correct": onRow(c.Store.RepairBatch, "books.corrected")},
		},
		{
			path: "/discrepancies", section: "overview", template: "discrepancies", load: loadDiscrepancies,
			actions: actions{"resolve": onRow(c.Store.ResolveDiscrepancy, "discrepancies.resolved")},
		},
	}
}

// goHome starts each person where their work is.
func goHome(v *visit) (any, error) {
	switch {
	case len(v.warehouses) == 0 && v.actor.Can(access.Administer):
		return nil, v.redirect("/setup")
	case v.actor.HasOnly(access.Picker):
		return nil, v.redirect("/picking")
	}
	return nil, v.redirect("/overview")
}

type overview struct {
	query.Overview
	Bars         []bar
	Total        query.Slice
	Recalls      query.Page[query.Recall]
	Short, Stale query.Page[allocation.Allocation]
	Backup       *backup // only for an admin, and only of the private database
}

type backup struct {
	At      time.Time // zero if there is none
	Overdue bool
}

func (v *visit) lastBackup() *backup {
	if v.LastBackup == nil || !v.actor.Can(access.Administer) {
		return nil
	}
	at := v.LastBackup()
	return &backup{At: at, Overdue: v.Now().Sub(at) > backupOverdue}
}

func loadOverview(v *visit) (any, error) {
	o := overview{Backup: v.lastBackup()}
	var reads errgroup.Group
	few := query.Paging{Limit: attentionRows}
	reads.Go(func() (err error) {
		o.Overview, err = v.Reader.Overview(v.ctx, v.actor, query.WarehouseFilter{Warehouse: v.scope})
		return err
	})
	reads.Go(func() (err error) {
		o.Recalls, err = v.Reader.Recalls(v.ctx, v.actor, query.RecallFilter{
			Status: string(allocation.RecallActive), Paging: few,
		})
		if err != nil {
			return err
		}
		o.Short, err = v.Reader.Holds(v.ctx, v.actor, query.HoldFilter{Warehouse: v.scope, Short: true, Paging: few})
		if err != nil {
			return err
		}
		o.Stale, err = v.Reader.Holds(v.ctx, v.actor, query.HoldFilter{
			Warehouse: v.scope, OlderThanMinutes: staleHoldMinutes, Paging: few,
		})
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	o.Bars = v.barsOf(o.Outlook)
	for _, s := range append([]query.Slice{o.Outlook.Expired, o.Outlook.Later, o.Outlook.Undated}, o.Outlook.Weeks...) {
		o.Total = query.Slice{Batches: o.Total.Batches + s.Batches, TotalCost: o.Total.TotalCost.Add(s.TotalCost)}
	}
	return o, nil
}

func loadDiscrepancies(v *visit) (any, error) {
	status := "open"
	if v.query.Has("resolved") {
		status = "resolved"
	}
	found, err := v.Reader.Discrepancies(v.ctx, v.actor, query.DiscrepancyFilter{
		Warehouse: v.scope, Status: status, Paging: v.paging(),
	})
	if err != nil {
		return nil, err
	}
	orderOf := func(d allocation.Discrepancy) allocation.ID { return d.AllocationID }
	if err := v.noteOrders(v.ctx, allocation.Map(found.Items, orderOf)); err != nil {
		return nil, err
	}
	return withNames(v, found, func(d allocation.Discrepancy) string { return d.SKU })
}

// books is what the audit has found, with what someone needs to go and count it.
type books struct {
	audit.Result
	Batches map[allocation.ID]query.Batch
	Names   map[string]string // by SKU
}

func loadBooks(v *visit) (_ any, err error) {
	b := books{Result: v.Audit.Latest(v.actor)}
	batchOf := func(p reconcile.Problem) allocation.ID { return p.BatchID }
	b.Batches, err = v.Reader.BatchesByID(v.ctx, v.actor, allocation.Map(b.Problems, batchOf))
	if err != nil {
		return nil, err
	}
	orderOf := func(p reconcile.Problem) allocation.ID { return p.AllocationID }
	if err := v.noteOrders(v.ctx, allocation.Map(b.Problems, orderOf)); err != nil {
		return nil, err
	}
	skuOf := func(p reconcile.Problem) string { return p.SKU }
	b.Names, err = v.Reader.Names(v.ctx, v.actor, allocation.Map(b.Problems, skuOf))
	return b, err
}
