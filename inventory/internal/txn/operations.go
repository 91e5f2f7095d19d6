package txn

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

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
	Actor   string
	// CountedIn is the warehouses whose stock the reply's shortages count.
	CountedIn []allocation.WarehouseID

	id   int64
	key  string
	data []byte
}

// Announce adds an event, and returns its data as JSON.
func (t *Txn) Announce(event Event, data any) ([]byte, error) {
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	t.operations = append(t.operations, &Operation{Event: event, Actor: t.Actor, data: encoded})
	return encoded, nil
}

// Record stores a reply under a key, in the row of the request's last event where it can.
func (t *Txn) Record(key Key, hash []byte, refused bool, reply []byte) *Operation {
	var op *Operation
	if len(t.operations) > t.undo.operations {
		op = t.operations[len(t.operations)-1]
	}
	if op == nil || op.key != "" || op.Scope != key.Scope {
		op = &Operation{Event: Event{Scope: key.Scope}, Actor: t.Actor}
		t.operations = append(t.operations, op)
	}
	op.key, op.Hash, op.Refused, op.Reply = key.Text, hash, refused, reply
	if bytes.Equal(op.data, reply) {
		op.data = nil
	}
	t.keys[key] = op
	return op
}

// HasShortages reports whether a reply says how much stock there is. A quote inside a JSON string is escaped, so text cannot pass for it.
func HasShortages(reply []byte) bool { return bytes.Contains(reply, []byte(`"shortages":[`)) }

// Recorded returns what this transaction stored under the key or found there, or nil.
func (t *Txn) Recorded(key Key) *Operation { return t.keys[key] }

// The row lock makes the commit wait for a synchronous standby, as the first
// reply did. BETWEEN and ORDER BY choose the index.
var findKeys = forEachKey(`SELECT warehouse_id, key, request_hash, refused, reply, actor, counted_in FROM operations
	WHERE key BETWEEN {key} AND {key} AND warehouse_id = {warehouse} ORDER BY key FOR KEY SHARE`)

// QueueKeys looks up keys. It only saves work: the unique index is what stops a second use.
func (t *Txn) QueueKeys(keys ...Key) {
	queueRead(t, findKeys, keys, func(k Key) allocation.WarehouseID { return k.Scope }, func(keys []Key) []column {
		return []column{columnOf("key", "text", keys, func(k Key) string { return k.Text })}
	}, func(rows pgx.Rows) error {
		op := &Operation{}
		err := rows.Scan(&op.Scope, &op.key, &op.Hash, &op.Refused, &op.Reply, &op.Actor, &op.CountedIn)
		t.keys[Key{op.Scope, op.key}] = op
		return err
	})
}

// There is no ON CONFLICT: a key that is taken must fail the whole
// transaction, deduction and all.
var insertOperations = insertInto("operations")

func (t *Txn) queueOperations() {
	events := slices.DeleteFunc(slices.Clone(t.operations), func(o *Operation) bool { return o.Type == "" })
	// Keys are claimed in one order, so two groups that share some cannot deadlock.
	slices.SortFunc(t.operations, func(a, b *Operation) int { return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.key, b.key)) })
	queueWrite(t, insertOperations, t.operations, operationScope, t.operationColumns)
	// Workers commit at different instants. A row that lies with its events cannot be seen before them.
	eachShard(t, events, operationScope, func(events []*Operation) {
		t.Queue(`INSERT INTO outbox (warehouse_id, event_ids, event_warehouses) VALUES ($1, $2, $3)`,
			events[0].Scope, Column(events, operationID), Column(events, operationScope))
	})
}

func operationID(o *Operation) int64 { return o.id }

func operationScope(o *Operation) allocation.WarehouseID { return o.Scope }

func (t *Txn) operationColumns(ops []*Operation) []column {
	return []column{
		{"at", "timestamptz", false, t.Now},
		columnOf("id", "bigint", ops, operationID),
		columnOf("warehouse_id", "int", ops, operationScope),
		columnOf("key", "text", ops, func(o *Operation) pgtype.Text { return nullIfEmpty(o.key) }),
		bytesColumn("request_hash", "bytea", ops, func(o *Operation) []byte { return o.Hash }),
		columnOf("refused", "bool", ops, func(o *Operation) bool { return o.Refused }),
		columnOf("actor", "text", ops, func(o *Operation) string { return o.Actor }),
		columnOf("event_type", "text", ops, func(o *Operation) pgtype.Text { return nullIfEmpty(o.Type) }),
		columnOf("object_id", "text", ops, func(o *Operation) string { return o.ObjectID }),
		columnOf("object_version", "bigint", ops, func(o *Operation) int64 { return o.Version }),
		arrayColumn("counted_in", "int[]", ops, func(o *Operation) []allocation.WarehouseID { return o.CountedIn }),
		bytesColumn("reply", "text", ops, func(o *Operation) []byte { return o.Reply }),
		bytesColumn("data", "text", ops, func(o *Operation) []byte { return o.data }),
	}
}

func nullIfEmpty(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }
