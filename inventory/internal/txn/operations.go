package txn

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// Key is an idempotency key in its scope: a warehouse, or 0 for recalls.
type Key struct {
	Scope allocation.WarehouseID
	Text  string
}

// Event announces a change.
type Event struct {
	Type     string
	Scope    allocation.WarehouseID
	ObjectID string
	Version  int64
}

// Operation is a row of the operations table: a reply stored under a key, an event, or both.
type Operation struct {
	Event
	Hash    []byte // nil when any request may replay it
	Refused bool
	Reply   []byte

	id    int64
	key   string
	actor string
	data  []byte
}

// Announce adds an event, and returns its data as JSON.
func (t *Txn) Announce(event Event, data any) ([]byte, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	t.operations = append(t.operations, &Operation{Event: event, actor: t.Actor, data: encoded})
	return encoded, nil
}

// Record stores a reply under a key, in the row of the request's last event where it can.
func (t *Txn) Record(key Key, hash []byte, refused bool, reply []byte) {
	var op *Operation
	if len(t.operations) > t.undo.operations {
		op = t.operations[len(t.operations)-1]
	}
	if op == nil || op.key != "" || op.Scope != key.Scope {
		op = &Operation{Event: Event{Scope: key.Scope}, actor: t.Actor}
		t.operations = append(t.operations, op)
	}
	op.key, op.Hash, op.Refused, op.Reply = key.Text, hash, refused, reply
	if bytes.Equal(op.data, reply) {
		op.data = nil
	}
	t.keys[key] = op
}

// Recorded returns what this transaction stored under the key or found there, or nil.
func (t *Txn) Recorded(key Key) *Operation { return t.keys[key] }

// The row lock makes the commit wait for a synchronous standby, as the first
// reply did. BETWEEN and ORDER BY choose the index.
const keysSQL = `SELECT o.* FROM unnest($2::int[], $3::text[]) k(warehouse_id, key), LATERAL (
	SELECT warehouse_id, key, request_hash, refused, reply FROM operations
	WHERE key BETWEEN k.key AND k.key AND warehouse_id = coalesce($1, k.warehouse_id) ORDER BY key FOR KEY SHARE) o`

// QueueKeys looks up keys. It only saves work: the unique index is what stops a second use.
func (t *Txn) QueueKeys(keys ...Key) {
	scope := func(k Key) allocation.WarehouseID { return k.Scope }
	eachShard(t, keys, scope, func(pin *allocation.WarehouseID, keys []Key) {
		t.QueueEach(func(rows pgx.Rows) error {
			op := &Operation{}
			err := rows.Scan(&op.Scope, &op.key, &op.Hash, &op.Refused, &op.Reply)
			t.keys[Key{op.Scope, op.key}] = op
			return err
		}, keysSQL, pin, Column(keys, scope), Column(keys, func(k Key) string { return k.Text }))
	})
}

// There is no ON CONFLICT: a key that is taken must fail the whole
// transaction, deduction and all.
const insertOperationsSQL = `INSERT INTO operations (at, id, warehouse_id, key, request_hash, refused, actor, event_type, object_id, object_version, reply, data)
	SELECT $1, id, warehouse_id, nullif(key, ''), hash, coalesce(refused, false), actor, nullif(type, ''), object_id, version, nullif(reply, ''), nullif(data, '')
	FROM unnest($2::bigint[], $3::int[], $4::text[], $5::bytea[], $6::bool[], $7::text[], $8::text[], $9::text[], $10::bigint[], $11::text[], $12::text[])
		AS o(id, warehouse_id, key, hash, refused, actor, type, object_id, version, reply, data)`

func (t *Txn) queueOperations() {
	if len(t.operations) == 0 {
		return
	}
	id := func(o *Operation) int64 { return o.id }
	scope := func(o *Operation) allocation.WarehouseID { return o.Scope }
	events := slices.DeleteFunc(slices.Clone(t.operations), func(o *Operation) bool { return o.Type == "" })
	// Keys are claimed in one order, so two groups that share some cannot deadlock.
	ops := t.operations
	slices.SortFunc(ops, func(a, b *Operation) int { return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.key, b.key)) })
	t.Queue(insertOperationsSQL, t.Now, Column(ops, id), Column(ops, scope),
		Column(ops, func(o *Operation) string { return o.key }),
		Column(ops, func(o *Operation) []byte { return o.Hash }),
		rare(ops, func(o *Operation) bool { return o.Refused }),
		Column(ops, func(o *Operation) string { return o.actor }),
		Column(ops, func(o *Operation) string { return o.Type }),
		Column(ops, func(o *Operation) string { return o.ObjectID }),
		Column(ops, func(o *Operation) int64 { return o.Version }),
		Column(ops, func(o *Operation) []byte { return o.Reply }),
		Column(ops, func(o *Operation) []byte { return o.data }))
	if len(events) > 0 {
		t.Queue(`INSERT INTO outbox (warehouse_id, event_ids, event_warehouses) VALUES ($1, $2, $3)`,
			events[0].Scope, Column(events, id), Column(events, scope))
	}
}
