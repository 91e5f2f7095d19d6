package console

import (
	"cmp"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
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
			path: "/books", section: "overview", template: "books", actions: actions{
				"correct": onRow(c.Store.RepairBatch,
					"The correction is booked. The next check will take it off this list."),
			},
		},
		{
			path: "/discrepancies", section: "overview", template: "discrepancies", load: loadDiscrepancies,
			actions: actions{"resolve": onRow(c.Store.ResolveDiscrepancy, "The discrepancy is resolved.")},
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
	o.Bars = barsOf(o.Outlook)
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
	return v.Reader.Discrepancies(v.ctx, v.actor, query.DiscrepancyFilter{
		Warehouse: v.scope, Status: status, Paging: v.paging(),
	})
}

var kindWords = map[allocation.DiscrepancyKind]string{
	allocation.Shortfall:   "The till sold more than the books had.",
	allocation.NotSellable: "The books had these frozen, damaged or held.",
	allocation.Counted:     "They were sold before a count, which had found them gone. The count stands.",
	allocation.WrongClock:  "The till’s clock was far behind.",
	allocation.Unbooked: "The till says that these left too, but the sale that had gone through lacks them. They " +
		"are not booked.",
	allocation.NotSold: "The sale that had gone through has these, but the till says that they did not leave. " +
		"They are still booked as sold.",
}

func explainKind(kind allocation.DiscrepancyKind) string {
	return cmp.Or(kindWords[kind], "They should not have been sold.")
}
