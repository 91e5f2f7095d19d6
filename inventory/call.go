package inventory

import (
	"context"
	"crypto/sha256"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Call is who asks for a change, and the key under which it happens at most once.
type Call struct {
	Actor access.Actor
	Key   string
}

// Result is the reply to a change. Replayed and Token are also set beside a stored refusal.
type Result[T any] struct {
	Body     []byte // a T as JSON, exactly as it is stored
	Replayed bool
	Token    database.Token
}

// Value decodes Body.
func (r Result[T]) Value() (value T, err error) {
	err = json.Unmarshal(r.Body, &value)
	return value, err
}

// admit checks what every keyed call needs before its request is read.
func (c Call) admit(permission access.Permission) error {
	if err := c.Actor.Require(permission); err != nil {
		return err
	}
	if c.Key == "" {
		return fault.New(fault.IdempotencyKeyRequired, "this request changes stock, so it needs an Idempotency-Key header that is unique to it")
	}
	if err := checkKey("Idempotency-Key", c.Key); err != nil {
		fault.As(err).Code = fault.MalformedRequest
		return err
	}
	return nil
}

// admitUnless is admit for a request that may be a dry run, which ignores its key.
func (c Call) admitUnless(dryRun bool, permission access.Permission) (Call, error) {
	if dryRun {
		return Call{Actor: c.Actor}, c.Actor.Require(permission)
	}
	return c, c.admit(permission)
}

// hashSize is enough that two different requests never share a hash, and keeps the row small.
const hashSize = 16

// job starts a job whose key is tied to the action, the path's id and the parsed request.
// Optional fields are omitted when unset, so adding one changes no stored hash.
func (c Call) job(of change) (*runner.Job, error) {
	encoded, err := json.Marshal(of.request)
	if err != nil {
		return nil, err
	}
	encoded, _ = of.id.AppendText(append(encoded, of.action...))
	hash := sha256.Sum256(encoded)
	return &runner.Job{
		Actor: c.Actor.Name, Key: txn.Key{Scope: of.scope, Text: c.Key}, Hash: hash[:hashSize], DryRun: of.dryRun, Site: of.site,
		MayReplay: func(reply []byte) error { return RequireAllShown(c.Actor, reply) },
	}, nil
}

func resultOf[T any](j *runner.Job) (Result[T], error) {
	return Result[T]{j.Reply, j.Replayed, j.Token}, j.Err
}

// decision makes a request's changes and returns its reply.
type decision = func(*txn.Txn) ([]byte, error)

// change names a keyed request, for Call.job.
type change struct {
	scope   allocation.WarehouseID
	site    *txn.Site // the first that was looked up for it
	action  string
	id      allocation.ID
	request any
	dryRun  bool // whatever it does is rolled back
}

// runAlone gives a keyed request a transaction of its own.
func runAlone[T any](ctx context.Context, s *Store, call Call, c change, decide decision) (Result[T], error) {
	j, err := call.job(c)
	if err != nil {
		return Result[T]{}, err
	}
	j.Decide = decide
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[T](j)
}

// runUnkeyed is runAlone for a request that is safe to repeat.
func runUnkeyed[T any](ctx context.Context, s *Store, actor access.Actor, decide decision) (Result[T], error) {
	j := &runner.Job{Actor: actor.Name, Decide: decide}
	s.runner.Alone(ctx, j, runner.Single)
	return resultOf[T](j)
}
