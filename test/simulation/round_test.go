package simulation

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/servertest"
)

// duplicateEvery makes 5% of the requests go to both servers at once.
const duplicateEvery = 20

// round is some hundreds of operations on products of its own.
type round struct {
	*world
	seed     uint64
	number   int
	firstDay time.Time
	watched  [2]*watchedProduct // by the model
	others   [3]string          // SKUs that take every kind of operation
	packs    [3]*serialPack
	things   things
	grants   grants

	mu    sync.Mutex // guards what follows
	total *tally
	told  map[string]servertest.Reply // the answers that must be stored, by key
}

func newRound(w *world, total *tally, seed uint64, number int) *round {
	r := &round{
		world: w, total: total, seed: seed, number: number, firstDay: w.nextNoon(), told: map[string]servertest.Reply{},
		grants: grants{byPart: map[part][]grant{}},
	}
	for i := range r.watched {
		r.watched[i] = &watchedProduct{sku: fmt.Sprintf("R%d-WATCHED%d", number, i)}
		w.must("PUT /v1/products/"+r.watched[i].sku, `{"name": "Watched"}`)
	}
	for i := range r.others {
		r.others[i] = fmt.Sprintf("R%d-OTHER%d", number, i)
		w.must("PUT /v1/products/"+r.others[i],
			`{"name": "Other", "quantity_decimals": 3, "pick_tolerance_percent": 20}`)
	}
	r.stockSerials()
	return r
}

// dice gives each turn its own stream, so that no choice depends on which client got there first.
func (r *round) dice(turn int) *rand.Rand {
	return rand.New(rand.NewPCG(r.seed, uint64(r.number)<<32|uint64(uint32(turn))))
}

// date is that many days after the round's first.
func (r *round) date(days int) string { return r.firstDay.AddDate(0, 0, days).Format(time.DateOnly) }

// planFaults says before which turn each fault strikes.
func (r *round) planFaults() map[int]func() {
	faults := slices.Clone(faultsOfEveryRound)
	if r.number%roundsPerCrash == 0 {
		faults = append(faults, killDatabase)
	}
	dice, plan := r.dice(-1), map[int]func(){}
	for i, turn := range dice.Perm(turnsPerRound - 2*clients)[:len(faults)] {
		server := dice.IntN(len(r.nodes))
		plan[turn] = func() {
			r.total.faults[faults[i].name]++
			faults[i].strike(r, server)
		}
	}
	return plan
}

// play has the clients take the turns, while this goroutine makes the trouble.
func (r *round) play() {
	plan := r.planFaults()
	due := make(chan func(), len(plan))
	var next atomic.Int64
	var playing sync.WaitGroup
	for client := range clients {
		playing.Go(func() {
			for number := int(next.Add(1)) - 1; number < turnsPerRound && !r.t.Failed(); number = int(next.Add(1)) - 1 {
				if strike := plan[number]; strike != nil {
					due <- strike
				}
				dice := r.dice(number)
				kind := deck[dice.IntN(len(deck))]
				kind.play(&turn{
					round: r, Rand: dice, client: client, name: kind.name, key: fmt.Sprintf("r%d-%d", r.number, number),
				})
			}
		})
	}
	go func() {
		playing.Wait()
		close(due)
	}()
	defer playing.Wait()
	for strike := range due {
		strike()
	}
}

// turn is one operation of one client.
type turn struct {
	*round
	*rand.Rand
	client    int
	name, key string
	token     string // empty for the admin's
}

// send gets the request's answer, whatever goes wrong meanwhile. It must be a
// success, a refusal, or one of the codes that are tolerated.
func (t *turn) send(request, body string, tolerated ...string) servertest.Reply {
	first := t.IntN(len(t.nodes))
	ask := func(server int) servertest.Reply {
		reply, err := t.insist(server, t.token, request, body, t.key)
		switch {
		case err != nil:
			t.t.Error(err)
		case reply.Status < http.StatusMultipleChoices || reply.Status == http.StatusConflict:
			t.remember(request, reply)
		case !slices.Contains(tolerated, reply.Get("code")):
			t.t.Errorf("%s %s: %d %s", request, body, reply.Status, reply.Body)
		}
		return reply
	}
	var duplicate sync.WaitGroup
	if t.IntN(duplicateEvery) == 0 {
		duplicate.Go(func() { ask(first + 1) })
	}
	reply := ask(first)
	duplicate.Wait()

	t.mu.Lock()
	defer t.mu.Unlock()
	t.total.operations++
	if succeeded(reply) {
		t.total.succeeded[t.name]++
	}
	return reply
}

func succeeded(reply servertest.Reply) bool {
	return reply.Status == http.StatusOK || reply.Status == http.StatusCreated
}

func (t *turn) remember(request string, reply servertest.Reply) {
	if !strings.HasPrefix(request, "POST ") {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if first, again := t.told[t.key]; again && !bytes.Equal(first.Body, reply.Body) {
		t.t.Errorf("%s got two answers:\n%s\n%s", t.key, first.Body, reply.Body)
	}
	t.told[t.key] = servertest.Reply{Status: reply.Status, Body: reply.Body}
}

// judge runs when every operation has its answer.
func (r *round) judge() {
	if r.t.Failed() {
		return
	}
	for _, product := range r.watched {
		product.judge(r)
	}
	r.judgeSerials()
	r.judgeGrants()
	r.closeOrders()
	r.judgeHeldTransfers()
	r.judgeKeys()
}

// closeOrders releases the holds that would stay open for ever, as they do not in a real shop.
func (r *round) closeOrders() {
	open := fefotest.Rows[struct{ ID string }](r.t, r.cluster.URL(),
		`SELECT warehouse_id || '-' || id FROM allocations WHERE status = 'held'`)
	for i, hold := range open {
		closing := &turn{
			round: r, Rand: r.dice(turnsPerRound + i), name: "release at closing time",
			key: fmt.Sprintf("r%d-closing-%d", r.number, i),
		}
		closing.send("POST /v1/allocations/"+hold.ID+"/release", `{}`)
	}
}

// judgeKeys holds the database to what the clients were told. An order's key is also its order_ref.
func (r *round) judgeKeys() {
	type record struct {
		Key, Reply string
		Refused    bool
		Orders     int
	}
	records := fefotest.Rows[record](r.t, r.cluster.URL(), `SELECT key, reply, refused,
			(SELECT count(*) FROM allocations WHERE order_ref = key AND order_ref <> '')
		FROM operations WHERE key >= $1 || '-' AND key < $1 || '.'`, fmt.Sprint("r", r.number))
	if len(records) != len(r.told) {
		r.t.Errorf("the database has %d keys, and clients were told of %d", len(records), len(r.told))
	}
	r.total.storedKeys += len(r.told)
	for _, stored := range records {
		told, orders := r.told[stored.Key], 0
		if told.Status == http.StatusCreated && told.Get("order_ref") == stored.Key {
			orders = 1
		}
		same := succeeded(told) && !stored.Refused && stored.Reply == told.AsStored() ||
			told.Status == http.StatusConflict && stored.Refused &&
				told.Get("code") == servertest.Reply{Body: []byte(stored.Reply)}.Get("code")
		if !same || stored.Orders != orders {
			r.t.Errorf("the client was told %d %s\nand the database has %+v", told.Status, told.Body, stored)
		}
	}
}

// bag holds things that clients have learnt of.
type bag[T any] struct {
	mu    sync.Mutex
	items []T
}

// recent is how far back a client looks, so that two often meet at the same thing.
const recent = 6

func (b *bag[T]) add(item T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items = append(b.items, item)
}

// with calls use with a recent item, if there is one. With remove, no other client gets that item.
func (b *bag[T]) with(t *turn, remove bool, use func(T)) {
	back := t.IntN(recent)
	b.mu.Lock()
	if len(b.items) == 0 {
		b.mu.Unlock()
		return
	}
	at := len(b.items) - 1 - back%len(b.items)
	item := b.items[at]
	if remove {
		b.items = slices.Delete(b.items, at, at+1)
	}
	b.mu.Unlock()
	use(item)
}

func oneOf[T any](t *turn, choices ...T) T { return choices[t.IntN(len(choices))] }

func (t *turn) oneIn(n int) bool { return t.IntN(n) == 0 }
