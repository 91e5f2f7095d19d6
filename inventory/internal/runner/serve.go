package runner

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// replay answers from the key's record, if there is one.
func (j *Job) replay(t *store.Txn) (found bool) {
	op := t.Recorded(j.Key)
	switch {
	case op == nil:
		return false
	case (op.Hash != nil || !j.Replaceable) && !bytes.Equal(op.Hash, j.Hash):
		j.Outcome = Outcome{Err: fault.IdempotencyKeyReused.Because("key.reused")}
	case op.Hash == nil && !j.OrderID.IsZero() && !isAbout(op.Reply, j.OrderID):
		j.Outcome = Outcome{Err: fault.InvalidState.Because("offline.order_still_open")}
	case j.MayReplay(op.Reply) != nil:
		j.Outcome = Outcome{Err: j.MayReplay(op.Reply)}
	case op.Refused:
		j.Outcome = Outcome{Err: storedRefusal(op), Replayed: true}
	default:
		j.Outcome = Outcome{Reply: op.Reply, Warnings: fault.UnpackAll(op.Message), Replayed: true}
	}
	return true
}

// storedRefusal says what its detail does, in English, unless its message was stored and can still be worded.
func storedRefusal(op *store.Operation) error {
	refusal := &allocation.Refusal{Fault: &fault.Error{Stored: op.Reply}}
	err := json.Unmarshal(op.Reply, refusal)
	if err != nil {
		return err
	}
	message, ok := fault.Unpack(op.Message)
	if ok {
		refusal.Fault.Message = message
	}
	return refusal
}

func isAbout(reply []byte, id allocation.ID) bool {
	var object struct {
		ID allocation.ID `json:"id"`
	}
	return json.Unmarshal(reply, &object) == nil && object.ID == id
}

// serveAll decides the jobs in their order. One that lacks rows waits, and so do the later ones that share a shelf with
// it. Then the rows are loaded for all of them at once.
func serveAll(t *store.Txn, jobs []*Job) error {
	for len(jobs) > 0 {
		var waiting, lacking []*Job
		awaited := map[allocation.ShelfKey]bool{}
		for _, j := range jobs {
			if len(waiting) == 0 || !j.needsAnyOf(awaited) {
				err := j.serve(t)
				if err == nil {
					continue
				}
				if !errors.Is(err, allocation.ErrLacksRows) {
					return err
				}
				lacking = append(lacking, j)
			}
			waiting = append(waiting, j)
			for _, key := range j.shelves {
				awaited[key] = true
			}
		}
		if err := loadFor(t, lacking); err != nil {
			return err
		}
		jobs = waiting
	}
	return nil
}

func loadFor(t *store.Txn, lacking []*Job) error {
	if len(lacking) == 0 {
		return nil
	}
	err := t.Load()
	for _, j := range lacking {
		j.tooLarge = errors.Is(err, store.ErrTooLarge)
	}
	return err
}

// serve sets the job's Outcome. It returns an error only if the job lacks rows, or t cannot go on.
func (j *Job) serve(t *store.Txn) error {
	if j.Err != nil || j.replay(t) {
		return nil
	}
	t.Stock.Actor = j.Actor
	reply, err := j.decide(t)
	refusal := allocation.RefusalOf(err)
	switch {
	case err == nil:
		return j.succeed(t, reply)
	case refusal == nil:
		return err
	}
	j.Err, j.invalid = err, !refusal.Fault.Code.IsRefusal()
	stored, err := t.Encode(refusal)
	switch {
	case err != nil || j.Key.Text == "":
		return err
	case j.invalid:
		// What is invalid now may have been valid, and done, when it was first sent.
		_, err := t.LookUp(j.Key)
		j.replay(t)
		return err
	}
	op := t.Record(j.Key, j.Hash, true, stored)
	op.TellsOf, op.Message = j.warehouses(), refusal.Fault.Message.Pack()
	return nil
}

func (j *Job) decide(t *store.Txn) (store.Reply, error) {
	if j.Withdrawn {
		return nil, fault.InvalidState.Because("key.withdrawn")
	}
	if j.Steps != nil {
		return j.Steps(t)
	}
	if j.Replaces != "" {
		j.Replaced = t.Recorded(j.keys()[1])
	}
	return allocation.Decide(t.Stock, j.Decide)
}

func (j *Job) succeed(t *store.Txn, reply store.Reply) (err error) {
	j.Reply, err = t.Encode(reply)
	if err != nil {
		return err
	}
	warner, warns := reply.(allocation.Warner)
	if warns {
		j.Warnings = warner.Warned()
	}
	for _, key := range j.keys() {
		hash := j.Hash
		if key != j.Key {
			hash = nil
		}
		if t.Recorded(key) != nil {
			continue
		}
		op := t.Record(key, hash, false, j.Reply)
		op.Message = fault.PackAll(j.Warnings)
		if op.MayTellOfOthers() {
			// an order's shortages count only the warehouses that it names
			op.TellsOf = []allocation.WarehouseID{key.Scope}
		}
	}
	return nil
}

// warehouses returns those that the job's shelves are in, and its key's.
func (j *Job) warehouses() []allocation.WarehouseID {
	ids := append(allocation.Map(j.shelves, func(key allocation.ShelfKey) allocation.WarehouseID {
		return key.Warehouse
	}), j.Key.Scope)
	slices.Sort(ids)
	return slices.Compact(ids)
}
