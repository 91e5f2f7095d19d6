package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// OwnWaves looks for a picker's last few among the latest waves of all.
const (
	latestWaves    = 2000
	latestOwnWaves = 10
)

// Wave returns one as its orders stand now.
func (r *Reader) Wave(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.Wave, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.Wave, error) {
		head, orders, err := v.wave(id)
		if err != nil {
			return allocation.Wave{}, err
		}
		products, err := v.productsOf(orders...)
		return *head.With(orders, products.termsOf), err
	})
}

// WaveSheet is a wave with a sheet for each of its totes.
type WaveSheet struct {
	allocation.Wave
	Sheets []PickSheet
}

// WaveSheet returns a wave with what a picker's screen says about it.
func (r *Reader) WaveSheet(ctx context.Context, actor access.Actor, id allocation.ID) (WaveSheet, error) {
	return read(ctx, r, r.display, actor, func(v *view) (none WaveSheet, _ error) {
		head, orders, err := v.wave(id)
		if err != nil {
			return none, err
		}
		sheets, err := v.sheets(func(warehouse string) bool { return warehouse == head.Warehouse }, orders...)
		if err != nil {
			return none, err
		}
		return WaveSheet{*head.With(orders, sheets[0].Products.termsOf), sheets}, nil
	})
}

// WaveVersion returns a wave's, without reading its orders.
func (r *Reader) WaveVersion(ctx context.Context, actor access.Actor, id allocation.ID) (int64, error) {
	return read(ctx, r, r.display, actor, func(v *view) (sum int64, _ error) {
		head, err := v.waveHead(id)
		if err != nil {
			return 0, err
		}
		w := new(where).and("a.id = ANY(?)", numbersOf(head.Orders))
		versions, err := collect(v, pgx.RowTo[int64], `SELECT a.version FROM allocations a`+w.String(), w.args...)
		for _, version := range versions {
			sum += version
		}
		return sum, err
	})
}

func (v *view) waveHead(id allocation.ID) (none allocation.WaveHead, _ error) {
	w := new(where).is("waves", id)
	heads, err := collect(v, pgx.RowTo[allocation.WaveHead], `SELECT document FROM waves`+w.String(), w.args...)
	if err != nil || len(heads) == 0 {
		return none, cmp.Or(err, allocation.NoWave(id))
	}
	return heads[0], v.actor.Require(access.Read, heads[0].Warehouse)
}

// wave returns its orders in the order of their totes.
func (v *view) wave(id allocation.ID) (allocation.WaveHead, []*allocation.Allocation, error) {
	head, err := v.waveHead(id)
	if err != nil {
		return head, nil, err
	}
	orders := make([]*allocation.Allocation, len(head.Orders))
	w := new(where).and("a.id = ANY(?)", numbersOf(head.Orders))
	return head, orders, orderDocuments.each(v, w, len(orders), "a.id", func(row listed[allocation.Allocation]) {
		orders[slices.Index(head.Orders, row.item.ID)] = &row.item
	})
}

// OpenWave is a wave whose picker has work left.
type OpenWave struct {
	allocation.WaveHead
	OpenTotes int
}

// OwnWaves returns the actor's, the latest first.
func (r *Reader) OwnWaves(ctx context.Context, actor access.Actor) ([]OpenWave, error) {
	return read(ctx, r, r.display, actor, func(v *view) ([]OpenWave, error) {
		w := new(where).within("warehouse_id", v.reach())
		latest := `SELECT id, document FROM waves` + w.first(latestWaves, "id DESC")
		w = (&where{args: w.args}).and("document->>'picker' = ?", actor.Name)
		heads, err := collect(v, pgx.RowTo[allocation.WaveHead],
			`SELECT document FROM (`+latest+`) latest`+w.first(latestOwnWaves, "id DESC"), w.args...)
		if err != nil || len(heads) == 0 {
			return nil, err
		}
		openTotes, err := v.openTotes(heads)
		waves := mapped(heads, func(head allocation.WaveHead) OpenWave { return OpenWave{head, openTotes[head.ID]} })
		return slices.DeleteFunc(waves, func(wave OpenWave) bool { return wave.OpenTotes == 0 }), err
	})
}

// openTotes counts, by wave, the orders that it still has and that are in the queue.
func (v *view) openTotes(heads []allocation.WaveHead) (map[allocation.ID]int, error) {
	var numbers []int64
	for _, head := range heads {
		numbers = append(numbers, numbersOf(head.Orders)...)
	}
	counts := map[allocation.ID]int{}
	w := new(where).and("a.id = ANY(?) AND a.queued_on IS NOT NULL", numbers)
	return counts, orderDocuments.each(v, w, len(numbers), "a.id", func(row listed[allocation.Allocation]) {
		for _, claim := range row.item.Claims {
			counts[claim.WaveID]++
		}
	})
}
