package simulation

import (
	"fmt"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/fefo/fefo/test/servertest"
)

const (
	serialSKU  = "SERIAL"
	serialGTIN = "09506000134352"
)

// serialPack is one pack that tills in W1 keep selling and taking back. Stock never runs out, so only its serial can
// refuse a sale.
type serialPack struct {
	barcode string
	sales   bag[string]

	mu      sync.Mutex
	history []porcupine.Operation
}

const returning verb = "return"

// packStep is a request about a pack, and its outcome.
type packStep struct {
	Verb           verb
	Order, Refusal string
}

// packModel's state is the order that has the pack, or nothing.
var packModel = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, input, _ any) (bool, any) {
		owner, step := state.(string), input.(packStep)
		switch {
		case step.Verb == returning && step.Order == owner:
			return step.Refusal == "", ""
		case step.Verb == returning:
			return step.Refusal == "exceeds_sold", owner
		case owner != "":
			return step.Refusal == "serial_sold", owner
		case step.Verb == holding:
			return step.Refusal == "", owner
		}
		return step.Refusal == "", step.Order
	},
}

func (r *round) stockSerials() {
	r.must("PUT /v1/products/"+serialSKU, fmt.Sprintf(`{"name": "Serial", "gtins": [%q]}`, serialGTIN))
	opening := &turn{round: r, Rand: r.dice(-2), name: "stock serials", key: fmt.Sprintf("r%d-opening", r.number)}
	opening.send("POST /v1/receipts",
		fmt.Sprintf(`{"warehouse": "W1", "lines": [{"sku": %q, "quantity": %d}]}`, serialSKU, turnsPerRound))
	for i := range r.packs {
		r.packs[i] = &serialPack{barcode: fmt.Sprintf("(01)%s(21)R%dS%d", serialGTIN, r.number, i)}
	}
}

// askOfPack notes a new order as the step's own.
func (t *turn) askOfPack(p *serialPack, step packStep, request, body string) servertest.Reply {
	began := time.Since(epoch)
	reply := t.send(request, body)
	ended := time.Since(epoch)
	step.Refusal = reply.Get("code")
	if step.Verb == selling && succeeded(reply) {
		step.Order = reply.Get("id")
		p.sales.add(step.Order)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.history = append(p.history, porcupine.Operation{
		ClientId: t.client, Input: step, Call: int64(began), Return: int64(ended),
	})
	return reply
}

func (p *serialPack) with(terms string) string {
	return fmt.Sprintf(`{%s, "lines": [{"barcode": %q}]}`, terms, p.barcode)
}

func sellSerial(t *turn) {
	p := oneOf(t, t.packs[:]...)
	t.askOfPack(p, packStep{Verb: selling}, "POST /v1/allocations", p.with(`"warehouse": "W1"`))
}

// holdSerial gives other tills a moment in which to sell the pack.
func holdSerial(t *turn) {
	p := oneOf(t, t.packs[:]...)
	held := t.askOfPack(p, packStep{Verb: holding}, "POST /v1/allocations",
		p.with(`"warehouse": "W1", "mode": "hold", "hold_seconds": 0, "not_ready": true`))
	if succeeded(held) {
		t.key += "-confirm"
		t.askOfPack(p, packStep{Verb: selling}, "POST /v1/allocations/"+held.Get("id")+"/confirm", `{}`)
	}
}

func returnSerial(t *turn) {
	p := oneOf(t, t.packs[:]...)
	p.sales.with(t, !t.oneIn(3), func(id string) {
		where := oneOf(t, `"restock": true`, `"warehouse": "W2"`)
		t.askOfPack(p, packStep{Verb: returning, Order: id}, "POST /v1/allocations/"+id+"/returns", p.with(where))
	})
}

func (r *round) judgeSerials() {
	for _, p := range r.packs {
		if !porcupine.CheckOperations(packModel, p.history) {
			r.t.Errorf("the history of %s is not linearizable: %+v", p.barcode, p.history)
		}
	}
}
