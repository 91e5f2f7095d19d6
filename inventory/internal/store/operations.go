package store

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/fefo/fefo/allocation"
)

// Key is an idempotency key in its scope: a warehouse, 0 for recalls, or ImportScope.
type Key struct {
	Scope allocation.WarehouseID
	Text  string
}

// ImportScope has the keys of the imports that name no warehouse.
const ImportScope allocation.WarehouseID = -1

// Operation is a row of the operations table: a reply stored under a key, an event, or both.
type Operation struct {
	Hash    []byte // nil when any request may replay it
	Refused bool
	Reply   []byte
	Actor   string
	Message []byte // a refusal's, or a reply's warnings, packed; nil if it was stored before they had keys
	// TellsOf is the warehouses of which a refusal, or a reply with shortages, may tell without naming them.
	TellsOf []allocation.WarehouseID

	id       int64
	scope    allocation.WarehouseID
	key      string
	event    allocation.EventType
	objectID string
	version  int64
	data     []byte
}

// Reply is a value that is sent as JSON, or Encoded.
type Reply any

// Encoded is a reply that is JSON already.
type Encoded []byte

// Encode makes rows of the events of the request that was just decided, and returns its reply as JSON.
func (t *Txn) Encode(reply Reply) (encoded Encoded, err error) {
	events := t.Stock.Changes.Events
	t.Stock.Changes.Events, t.lastEvent = events[:0], nil
	for _, e := range events {
		t.lastEvent = &Operation{Actor: e.Actor, scope: e.Scope, event: e.Type}
		t.lastEvent.objectID, t.lastEvent.version = e.Data.Identity()
		t.lastEvent.data, err = json.Marshal(e.Data)
		if err != nil {
			return nil, err
		}
		if reply == e.Data {
			reply = Encoded(t.lastEvent.data)
		}
		t.operations = append(t.operations, t.lastEvent)
	}
	if encoded, isEncoded := reply.(Encoded); isEncoded || reply == nil {
		return encoded, nil
	}
	return json.Marshal(reply)
}

// Record stores the reply that was encoded last under a key, in the row of its request's last event where it can.
func (t *Txn) Record(key Key, hash []byte, refused bool, reply Encoded) *Operation {
	op := t.lastEvent
	if op == nil || refused || op.key != "" || op.scope != key.Scope {
		op = &Operation{Actor: t.Stock.Actor.Name, scope: key.Scope}
		t.operations = append(t.operations, op)
	}
	op.key, op.Hash, op.Refused, op.Reply = key.Text, hash, refused, reply
	if bytes.Equal(op.data, reply) {
		op.data = nil
	}
	t.keys[key] = op
	return op
}

// MayTellOfOthers reports whether the reply needs TellsOf. A quote inside a JSON string is escaped, so no text can pass
// for shortages.
func (o *Operation) MayTellOfOthers() bool {
	return o.Refused || bytes.Contains(o.Reply, []byte(`"shortages":[`))
}

// MayTellOfUnknown reports whether it is such a reply of the first format, which does not say which they were.
func (o *Operation) MayTellOfUnknown() bool { return o.MayTellOfOthers() && o.TellsOf == nil }

// Recorded returns what this transaction stored under the key or found there, or nil.
func (t *Txn) Recorded(key Key) *Operation { return t.keys[key] }

// The row lock makes the commit wait for a synchronous standby, as the first
// reply did. BETWEEN and ORDER BY choose the index.
var findKeys = forEachKey(`SELECT warehouse_id, key, request_hash, refused, reply, actor, counted_in, message
	FROM operations WHERE key BETWEEN {key} AND {key} AND warehouse_id = {warehouse} ORDER BY key FOR KEY SHARE`)

// QueueKeys looks up keys. It only saves work: the unique index is what stops a second use.
func (t *Txn) QueueKeys(keys ...Key) {
	queueRead(t, findKeys, keys, func(k Key) allocation.WarehouseID { return k.Scope }, func(keys []Key) []column {
		return []column{columnOf("key", "text", keys, func(k Key) string { return k.Text })}
	}, func(rows pgx.Rows) error {
		op := &Operation{}
		err := rows.Scan(&op.scope, &op.key, &op.Hash, &op.Refused, &op.Reply, &op.Actor, &op.TellsOf, &op.Message)
		t.keys[Key{op.scope, op.key}] = op
		return err
	})
}

// LookUp returns what is stored under a key, or nil.
func (t *Txn) LookUp(key Key) (*Operation, error) {
	t.QueueKeys(key)
	err := t.send()
	return t.keys[key], err
}

// There is no ON CONFLICT: a key that is taken must fail the whole
// transaction, deduction and all.
var insertOperations = insertInto("operations")

func (t *Txn) queueOperations() {
	events := slices.DeleteFunc(slices.Clone(t.operations), func(o *Operation) bool { return o.event == "" })
	// Keys are claimed in one order, so two groups that share some cannot deadlock.
	slices.SortFunc(t.operations, func(a, b *Operation) int {
		return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.key, b.key))
	})
	queueWrite(t, insertOperations, t.operations, operationScope, t.operationColumns)
	// Workers commit at different instants. A row that lies with its events cannot be seen before them.
	eachShard(t, events, operationScope, func(events []*Operation) {
		t.queue(`INSERT INTO outbox (warehouse_id, event_ids, event_warehouses) VALUES ($1, $2, $3)`,
			events[0].scope, allocation.Map(events, operationID), allocation.Map(events, operationScope))
	})
}

func operationID(o *Operation) int64 { return o.id }

func operationScope(o *Operation) allocation.WarehouseID { return o.scope }

func (t *Txn) operationColumns(ops []*Operation) []column {
	return []column{
		{"at", "timestamptz", false, t.Stock.Now},
		columnOf("id", "bigint", ops, operationID),
		columnOf("warehouse_id", "int", ops, operationScope),
		columnOf("key", "text", ops, func(o *Operation) pgtype.Text { return nullIfEmpty(o.key) }),
		bytesColumn("request_hash", "bytea", ops, func(o *Operation) []byte { return o.Hash }),
		columnOf("refused", "bool", ops, func(o *Operation) bool { return o.Refused }),
		columnOf("actor", "text", ops, func(o *Operation) string { return o.Actor }),
		columnOf("event_type", "text", ops, func(o *Operation) pgtype.Text { return nullIfEmpty(string(o.event)) }),
		columnOf("object_id", "text", ops, func(o *Operation) string { return o.objectID }),
		columnOf("object_version", "bigint", ops, func(o *Operation) int64 { return o.version }),
		arrayColumn("counted_in", "int[]", ops, func(o *Operation) []allocation.WarehouseID { return o.TellsOf }),
		bytesColumn("reply", "text", ops, func(o *Operation) []byte { return o.Reply }),
		bytesColumn("message", "text", ops, func(o *Operation) []byte { return o.Message }),
		bytesColumn("data", "text", ops, func(o *Operation) []byte { return o.data }),
	}
}

func nullIfEmpty(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }
