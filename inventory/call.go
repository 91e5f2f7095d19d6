package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/store"
)

// Call is who asks for a change, and the key under which it happens at most once.
type Call struct {
	Actor access.Actor
	Key   string
	// Withdrawn is for a change that is no longer wanted. If it was made, the reply says so. If not, it is refused
	// under its key, so that no copy which is still on its way can make it.
	Withdrawn bool
}

// Result is the reply to a change. Replayed and Token are also set beside a stored refusal.
type Result[T any] struct {
	Body     []byte // a T as JSON, exactly as it is stored
	Replayed bool
	Token    database.Token
	// Warnings are those of Body, for any language. A reply that was stored before they had keys has none.
	Warnings []fault.Message

	value *T // what Body was made from, where that has more than JSON keeps
}

// Value decodes Body.
func (r Result[T]) Value() (value T, err error) {
	if r.value != nil {
		return *r.value, nil
	}
	err = json.Unmarshal(r.Body, &value)
	return value, err
}

// authorize checks what every keyed call needs. Invalid is what checking its request found, which comes after that.
func (c Call) authorize(permission access.Permission, invalid error) error {
	if err := c.Actor.Require(permission); err != nil {
		return err
	}
	if c.Key == "" {
		return fault.IdempotencyKeyRequired.Because("key.required")
	}
	if err := allocation.CheckKey("Idempotency-Key", c.Key); err != nil {
		fault.As(err).Code = fault.MalformedRequest
		return err
	}
	return invalid
}

// authorizeUnless is authorize for a request that may be a dry run, which ignores its key.
func (c Call) authorizeUnless(dryRun bool, permission access.Permission, invalid error) (Call, error) {
	if dryRun {
		return Call{Actor: c.Actor}, cmp.Or(c.Actor.Require(permission), invalid)
	}
	return c, c.authorize(permission, invalid)
}

// keyed is what a key is tied to, and where.
type keyed struct {
	scope  allocation.WarehouseID
	action string
	id     allocation.ID // the path's
	named  []*allocation.Warehouse
	dryRun bool // whatever it does is rolled back
}

// in is for a request in one warehouse.
func in(warehouse *allocation.Warehouse, action string, id allocation.ID) keyed {
	return keyed{scope: warehouse.ID, action: action, id: id, named: []*allocation.Warehouse{warehouse}}
}

// hashSize is enough that two different requests never share a hash, and keeps the row small.
const hashSize = 16

// newJob hashes the parsed request. Optional fields are omitted when unset, so adding one changes no stored hash.
func newJob[Request any](call Call, k keyed, request Request) *runner.Job {
	encoded, _ := json.Marshal(request) // plain data, whose text has been checked
	encoded, _ = k.id.AppendText(append(encoded, k.action...))
	hash := sha256.Sum256(encoded)
	j := unkeyedJob(call.Actor)
	j.Key, j.Hash, j.DryRun, j.Named = store.Key{Scope: k.scope, Text: call.Key}, hash[:hashSize], k.dryRun, k.named
	j.Withdrawn = call.Withdrawn
	j.MayReplay = func(reply []byte) error { return RequireAllShown(call.Actor, reply) }
	return j
}

// unkeyedJob is for a request that is safe to repeat.
func unkeyedJob(actor access.Actor) *runner.Job {
	return &runner.Job{Actor: allocation.Actor{Name: actor.Name, Reaches: actor.Reaches}}
}

// rule decides a request whose reply is a T.
type rule[T any] func(*allocation.Stock) (*T, error)

func (r rule[T]) reply(s *allocation.Stock) (store.Reply, error) { return r(s) }

// ruleOnID is a rule for a request about the thing that a path names.
type ruleOnID[Request, T any] func(*allocation.Stock, allocation.ID, Request) (*T, error)

func (r ruleOnID[Request, T]) with(id allocation.ID, request Request) rule[T] {
	return func(s *allocation.Stock) (*T, error) { return r(s, id, request) }
}

// runAlone gives a job a transaction of its own.
func runAlone[T any](ctx context.Context, s *Store, j *runner.Job, decide rule[T]) (Result[T], error) {
	j.Decide = decide.reply
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[T](j)
}

func resultOf[T any](j *runner.Job) (Result[T], error) {
	return Result[T]{Body: j.Reply, Replayed: j.Replayed, Token: j.Token, Warnings: j.Warnings}, j.Err
}
