package query

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/sheet"
)

const (
	// MaxDrillItems bounds the trace that a drill keeps. Its counts are of the whole trace.
	MaxDrillItems = 250_000
	// drillPartItems is how many items of a trace are stored together. Stored drills depend on it.
	drillPartItems = 500
)

// DrillHead is who ran a mock recall, of what, and the gist of what it found.
type DrillHead struct {
	ID        allocation.ID `json:"id"`
	SKU       string        `json:"sku"`
	Name      string        `json:"name"`
	Reason    string        `json:"reason"`
	Reference string        `json:"reference,omitzero"`
	allocation.Selection
	Warehouses []string    `json:"warehouses,omitempty" doc:"Absent when it covered them all."`
	Actor      string      `json:"actor"`
	At         time.Time   `json:"at"`
	TookMillis int64       `json:"took_ms" doc:"How long it took to find the stock and trace every order."`
	Traced     TraceCounts `json:"traced"`
}

// TraceCounts is how many items a trace has.
type TraceCounts struct {
	Scanned  int `json:"scanned"`
	Assigned int `json:"assigned"`
	Possible int `json:"possible"`
	NotKept  int `json:"not_kept,omitzero" doc:"So many of them, the last, are beyond what a drill keeps."`
}

// Drill is the record of a mock recall. All of it is as it stood then.
type Drill struct {
	DrillHead
	Whereabouts
	MovedHolds int `json:"holds_to_move" doc:"Open orders that other lots would have made whole."`
	ShortHolds int `json:"holds_left_short" doc:"Open orders that they would not."`
}

// Rehearsal is a drill that is yet to be kept.
type Rehearsal struct {
	Drill
	FirstItems []TraceItem
	Parts      []string // the trace, as it is stored
}

// Rehearse finds and traces, in one snapshot, what a recall would catch.
func (r *Reader) Rehearse(
	ctx context.Context, actor access.Actor, request allocation.RecallRequest,
) (Rehearsal, error) {
	return read(ctx, r, r.history, actor, func(v *view) (found Rehearsal, _ error) {
		stocks, err := v.supposedStocks(request)
		if err != nil {
			return found, err
		}
		own := stocks[0]
		found.DrillHead = DrillHead{
			SKU: own.SKU, Name: own.label.name, Reason: own.Reason, Reference: own.Reference, Selection: own.Selection,
			Warehouses: own.Warehouses, Actor: actor.Name, At: v.now.UTC(),
		}
		found.Whereabouts, err = v.whereabouts(stocks)
		if err != nil {
			return found, err
		}
		trace := traceOf(func(*view) ([]*recallStock, error) { return stocks, nil })
		err = trace.eachPart(v, drillPartItems, found.add)
		return found, err
	})
}

func (r *Rehearsal) add(rows []listed[TraceItem]) error {
	items := itemsOf(rows)
	for _, item := range items {
		switch item.Match {
		case Scanned:
			r.Traced.Scanned++
		case Assigned:
			r.Traced.Assigned++
		case Possible:
			r.Traced.Possible++
		}
	}
	if len(r.Parts) == 0 {
		r.FirstItems = items
	}
	if len(r.Parts)*drillPartItems >= MaxDrillItems {
		r.Traced.NotKept += len(items)
		return nil
	}
	part, err := json.Marshal(items)
	r.Parts = append(r.Parts, string(part))
	return err
}

var (
	drillHeads = documents[DrillHead]{from: "drills d", number: "d.id", text: "d.head", size: "octet_length(d.head)"}
	wholeDrill = documents[Drill]{
		from: "drills d", number: "d.id", text: "d.document", size: "octet_length(d.document)",
	}
)

// DrillFilter narrows Drills.
type DrillFilter struct {
	SKU string `query:"sku"`
	Paging
}

// Drills lists mock recalls, newest first. Totals cannot be split afterwards, so an actor with a limit sees those that
// were run within it.
func (r *Reader) Drills(ctx context.Context, actor access.Actor, f DrillFilter) (Page[DrillHead], error) {
	return list[DrillHead]{"drills", func(v *view, after position, limit int) ([]listed[DrillHead], error) {
		if err := checkFilter("sku", f.SKU); err != nil {
			return nil, err
		}
		w := new(where).given("d.sku = ?", f.SKU).beyond("d.id", after.Number, true)
		if actor.IsLimited() {
			w.and("d.reach <@ ?::text[]", actor.Warehouses)
		}
		return drillHeads.page(v, w, limit, "d.id DESC")
	}}.read(ctx, r, r.display, actor, f.Paging)
}

// Drill returns the record of one.
func (r *Reader) Drill(ctx context.Context, actor access.Actor, id allocation.ID) (Drill, error) {
	return read(ctx, r, r.history, actor, func(v *view) (Drill, error) {
		if err := v.requireDrill(id); err != nil {
			return Drill{}, err
		}
		found, err := wholeDrill.page(v, new(where).and("d.id = ?", id.Number), 1, "d.id")
		return only(found, err, noDrill(id))
	})
}

// DrillTrace lists the trace that a drill found.
func (r *Reader) DrillTrace(
	ctx context.Context, actor access.Actor, id allocation.ID, paging Paging,
) (Page[TraceItem], error) {
	return keptTrace(id).read(ctx, r, r.history, actor, paging)
}

// ExportDrillTrace is DrillTrace as a file.
func (r *Reader) ExportDrillTrace(
	ctx context.Context, actor access.Actor, id allocation.ID, _ Paging, format sheet.Format,
) (*Export, error) {
	return export(ctx, r, actor, format, keptTrace(id), traceColumns)
}

// keptTrace numbers the items from 1.
func keptTrace(id allocation.ID) list[TraceItem] {
	return list[TraceItem]{"drill-trace", func(v *view, after position, limit int) (rows []listed[TraceItem], _ error) {
		if err := v.requireDrill(id); err != nil {
			return nil, err
		}
		first := min(max(after.Number, 0), MaxDrillItems) / drillPartItems
		parts, err := collect(v, pgx.RowTo[[]byte], `SELECT items FROM drill_traces WHERE drill_id = $1 AND part >= $2
			ORDER BY part LIMIT $3`, id.Number, first, limit/drillPartItems+2)
		if err != nil {
			return nil, err
		}
		number := first * drillPartItems
		for _, part := range parts {
			var items []TraceItem
			if err := json.Unmarshal(part, &items); err != nil {
				return nil, err
			}
			for _, item := range items {
				number++
				if number > after.Number && len(rows) < limit {
					rows = append(rows, listed[TraceItem]{item, position{Number: number}})
				}
			}
		}
		return rows, nil
	}}
}

func (v *view) requireDrill(id allocation.ID) error {
	reaches, err := collect(v, pgx.RowTo[[]string], `SELECT reach FROM drills WHERE id = $1 AND $2 = 0`,
		id.Number, id.Warehouse)
	switch {
	case err != nil:
		return err
	case len(reaches) == 0:
		return noDrill(id)
	case len(reaches[0]) == 0 && v.actor.IsLimited():
		return fault.Forbidden.Because("access.may_tell_of_closed", fault.Text("actor", v.actor.Name))
	}
	return v.actor.Require(access.Read, reaches[0]...)
}

func noDrill(id allocation.ID) error {
	return fault.NotFound.Because("missing.drill", fault.ID("id", id))
}
