package simulation

import (
	"fmt"
	"strings"
	"sync"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/test/servertest"
)

// picker is a person with a token of their own.
type picker struct{ name, token string }

func (w *world) hirePickers() {
	for i := range w.pickers {
		name := fmt.Sprint("picker", i)
		made := w.client(0).Must(w.t, "POST /v1/tokens", fmt.Sprintf(`{"name": %q, "role": "picker"}`, name))
		w.pickers[i] = picker{name, made.Get("token")}
	}
}

// asPicker has one of the pickers send the turn's requests, and returns their name.
func (t *turn) asPicker() string {
	p := oneOf(t, t.pickers[:]...)
	t.token = p.token
	return p.name
}

// part is what one warehouse fills of an order.
type part struct{ order, warehouse string }

// grant is fefo's word to a picker that a part is theirs.
type grant struct {
	picker           string
	inWave, takeOver bool
}

type grants struct {
	mu     sync.Mutex
	byPart map[part][]grant
}

func (g *grants) add(of part, given grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.byPart[of] = append(g.byPart[of], given)
}

func startKind(name string, takeOver bool) kind {
	return kind{name, func(t *turn) {
		t.things.holds.with(t, false, func(o order) {
			given := grant{picker: t.asPicker(), takeOver: takeOver}
			body := fmt.Sprintf(`{"warehouse": %q, "take_over": %t}`, o.warehouse, takeOver)
			if succeeded(t.change(o, "start-picking", body)) {
				t.grants.add(part{o.id, o.warehouse}, given)
			}
		})
	}}
}

func waveFromQueue(t *turn) {
	t.startWave(t.warehouse(), fmt.Sprintf(`"max_orders": %d`, 1+t.IntN(3)), false)
}

func waveOfNamed(t *turn) {
	t.things.holds.with(t, false, func(o order) {
		takeOver := t.oneIn(2)
		t.startWave(o.warehouse, fmt.Sprintf(`"allocation_ids": [%q], "take_over": %t`, o.id, takeOver), takeOver)
	})
}

func (t *turn) startWave(warehouse, orders string, takeOver bool) {
	given := grant{t.asPicker(), true, takeOver}
	reply := t.send("POST /v1/waves", fmt.Sprintf(`{"warehouse": %q, %s}`, warehouse, orders))
	if succeeded(reply) {
		t.judgeWave(reply, warehouse, given)
	}
}

func (t *turn) judgeWave(reply servertest.Reply, warehouse string, given grant) {
	wave := decoded[allocation.Wave](t.t, reply)
	for _, id := range wave.Orders {
		t.grants.add(part{id.String(), warehouse}, given)
	}
	for _, item := range wave.Items {
		if item.Warehouse != warehouse || !strings.Contains(item.SKU, "OTHER") {
			t.t.Errorf("a wave in %s has goods of another warehouse, or of a hold that is not ready: %s",
				warehouse, reply.Body)
		}
	}
}

// judgeGrants needs no order of events. Without a take-over of their own, only one picker can have been given a part,
// and only one wave can have had it.
func (r *round) judgeGrants() {
	for of, all := range r.grants.byPart {
		tookOver, others, waves := map[string]bool{}, map[string]bool{}, 0
		for _, g := range all {
			tookOver[g.picker] = tookOver[g.picker] || g.takeOver
		}
		for _, g := range all {
			if !tookOver[g.picker] {
				others[g.picker] = true
			}
			if g.inWave && !g.takeOver {
				waves++
			}
		}
		if len(others) > 1 || waves > 1 {
			r.t.Errorf("%v was given out twice: %+v", of, all)
		}
	}
}
