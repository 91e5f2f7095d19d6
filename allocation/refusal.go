package allocation

import (
	"errors"

	"github.com/fefo/fefo/internal/fault"
)

// Evidence is the stock that explains a refusal.
type Evidence struct {
	Shortages []Shortage `json:"shortages,omitempty"`
	Batch     *Batch     `json:"batch,omitzero" doc:"The batch as it is now."`
}

// Refusal is a fault with its evidence. Its JSON is what is stored under a key.
type Refusal struct {
	Fault *fault.Error `json:",embed"`
	Evidence
}

func (r *Refusal) Error() string { return r.Fault.Error() }

func (r *Refusal) Unwrap() error { return r.Fault }

// RefusalOf returns the fault in err's chain, with whatever evidence it has, or nil.
func RefusalOf(err error) *Refusal {
	if refusal, found := errors.AsType[*Refusal](err); found {
		return refusal
	}
	if failure := fault.As(err); failure != nil {
		return &Refusal{Fault: failure}
	}
	return nil
}
