package reconcile

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/table"
)

// The figures of a repack, by batch. Those of an input are negative.
var (
	repackedFigure     = fault.Say("figure.repacked")
	repackedCostFigure = fault.Say("figure.repacked_cost")
)

func repackProblem(id allocation.ID) Problem { return Problem{Kind: Repack, RepackID: id} }

func (a *audit) checkRepacks() error {
	return a.checkDocuments(documents{
		name: "repacks",
		recordsSQL: `SELECT id, warehouse_id, document::text FROM repacks WHERE ` + covered + `
			ORDER BY id, warehouse_id`,
		entryKinds: `'repack'`, problem: repackProblem, claim: a.claimRepack, scan: scanDocument,
		book: func(e *booking, f figures) {
			f.book(e.batch, repackedFigure, e.quantity)
			f.book(e.batch, repackedCostFigure, e.cost)
		},
	})
}

// claimRepack also checks that the cost which came out of the inputs went into the outputs.
func (a *audit) claimRepack(r *record, f figures) bool {
	p := repackProblem(r.id)
	var repack allocation.Repack
	if json.Unmarshal(r.document, &repack) != nil {
		a.differ(p, fault.Say("figure.document"), fault.Say("finding.unreadable"), byLedger,
			fault.Say("finding.named_in_entry", fault.Choice("kind", allocation.RepackEntry)))
		return false
	}
	var costIn, costOut allocation.Amount
	for _, input := range repack.Inputs {
		f.claim(input.BatchID, repackedFigure, input.Quantity.Neg())
		f.claim(input.BatchID, repackedCostFigure, input.Cost.Neg())
		costIn = costIn.Add(input.Cost)
	}
	for _, output := range repack.Outputs {
		f.claim(output.BatchID, repackedFigure, output.Quantity)
		f.claim(output.BatchID, repackedCostFigure, output.Cost)
		costOut = costOut.Add(output.Cost)
	}
	p.Warehouse = repack.Warehouse
	a.compare(p, fault.Say("figure.outputs_cost"), costOut, fault.Say("witness.inputs"), costIn)
	a.compare(p, fault.Say("figure.repacked_cost"), repack.Cost, fault.Say("witness.inputs"), costIn)
	return true
}

// follow works out anew what a recall catches of repacked stock, so that a line which it has missed shows up.
func (a *audit) follow(net allocation.Net) (allocation.Net, error) {
	var lineage allocation.Lineage
	seen, skus := map[allocation.ID]bool{}, []string{net.SKU}
	for i := 0; i < len(skus); i++ {
		rows, _ := a.tx.Query(a.ctx, table.RepacksOfSQL, skus[i])
		repacks, err := pgx.CollectRows(rows, pgx.RowTo[*allocation.Repack])
		if err != nil {
			return net, err
		}
		for _, repack := range repacks {
			if !seen[repack.ID] {
				seen[repack.ID], lineage.Repacks = true, append(lineage.Repacks, repack)
				skus = append(skus, slices.DeleteFunc(allocation.SKUsOf(repack.Outputs), func(sku string) bool {
					return slices.Contains(skus, sku)
				})...)
			}
		}
	}
	if len(lineage.Repacks) == 0 {
		return net, nil
	}
	var b allocation.Batch
	err := a.each(append(table.LabelFields(&b), &b.SKU), func() { lineage.Batches = append(lineage.Batches, new(b)) },
		`SELECT `+table.LabelColumns+`, b.sku FROM batches b
		WHERE b.warehouse_id = ANY($1) AND b.sku = ANY($2) AND NOT b.deleted`, slices.Collect(maps.Keys(a.codes)), skus)
	return net.Follow(lineage), err
}
