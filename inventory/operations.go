package inventory

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/runner"
	"github.com/fefo/fefo/inventory/internal/txn"
)

// Operation is what is stored under an idempotency key.
type Operation struct {
	Key    string         `json:"key"`
	Status string         `json:"status" enum:"succeeded,refused"`
	Reply  jsontext.Value `json:"reply" doc:"The first reply's body; of a refusal, its code and details."`
}

// Operation looks a key up on the primary. An empty warehouse is the scope of recalls.
// Not found means not committed yet: the caller should send the request again, under the same key.
func (s *Store) Operation(ctx context.Context, actor access.Actor, warehouse, key string) (none Result[Operation], err error) {
	if err := cmp.Or(actor.Require(access.Read), checkKey("key", key)); err != nil {
		return none, err
	}
	var stored *txn.Operation
	wanted, j := txn.Key{Text: key}, &runner.Job{Actor: actor.Name}
	if warehouse != "" || actor.IsLimited() {
		if j.Site, err = s.site(ctx, actor, "warehouse", warehouse); err != nil {
			return none, err
		}
		wanted.Scope = j.Site.ID
	}
	j.Decide = func(t *txn.Txn) ([]byte, error) {
		t.QueueKeys(wanted)
		if err := t.Send(); err != nil {
			return nil, err
		}
		stored = t.Recorded(wanted)
		return describeStored(wanted, stored)
	}
	s.runner.Alone(ctx, j, runner.Single)
	if j.Err != nil {
		return none, j.Err
	}
	if err := cmp.Or(RequireAllShown(actor, stored.Reply), s.requireAllCounted(ctx, actor, stored)); err != nil {
		return none, err
	}
	return resultOf[Operation](j)
}

func describeStored(key txn.Key, stored *txn.Operation) ([]byte, error) {
	switch {
	case stored == nil && key.Scope == 0:
		return nil, fault.New(fault.NotFound, "no recall is committed under this key; for any other request, give its warehouse")
	case stored == nil:
		return nil, fault.New(fault.NotFound, "nothing is committed under this key; send the request again under the same key")
	case stored.Refused:
		return json.Marshal(Operation{key.Text, "refused", stored.Reply})
	}
	return json.Marshal(Operation{key.Text, "succeeded", stored.Reply})
}
