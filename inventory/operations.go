package inventory

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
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
	wanted := txn.Key{Text: key}
	if warehouse != "" || actor.IsLimited() {
		site, err := s.site(ctx, actor, "warehouse", warehouse)
		if err != nil {
			return none, err
		}
		wanted.Scope = site.ID
	}
	return runUnkeyed[Operation](ctx, s, actor, func(t *txn.Txn) ([]byte, error) {
		t.QueueKeys(wanted)
		if err := t.Send(); err != nil {
			return nil, err
		}
		stored := t.Recorded(wanted)
		switch {
		case stored == nil && warehouse == "":
			return nil, fault.New(fault.NotFound, "no recall is committed under this key; for any other request, give its warehouse")
		case stored == nil:
			return nil, fault.New(fault.NotFound, "nothing is committed under this key; send the request again under the same key")
		case stored.Refused:
			return json.Marshal(Operation{key, "refused", stored.Reply})
		}
		if err := RequireFillers(actor, stored.Reply); err != nil {
			return nil, err
		}
		return json.Marshal(Operation{key, "succeeded", stored.Reply})
	})
}

// RequireFillers refuses a stored reply or event that is an order filled by a warehouse closed to the actor.
func RequireFillers(actor access.Actor, document []byte) error {
	var order struct {
		FilledBy []string `json:"filled_by"`
	}
	if err := json.Unmarshal(document, &order); err != nil {
		return err
	}
	return actor.Require(access.Read, order.FilledBy...)
}
