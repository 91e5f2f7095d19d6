package allocation

import "encoding/json"

// OperationStatus is what became of a keyed request.
type OperationStatus string

// A request that was invalid, or was not decided, is not stored.
const (
	Succeeded OperationStatus = "succeeded"
	Refused   OperationStatus = "refused"
)

// Operation is what is stored under an idempotency key.
type Operation struct {
	Key    string          `json:"key"`
	Status OperationStatus `json:"status" enum:"succeeded,refused"`
	Reply  json.RawMessage `json:"reply" doc:"The first reply's body; of a refusal, its code and details."`
}
