package store

import (
	"errors"

	"github.com/fefo/fefo/allocation"
)

// Load meets the stock's needs, mostly in one round trip.
func (t *Txn) Load() error {
	steps := [...]func(*Txn) error{
		(*Txn).queueWantedLocks, (*Txn).queueRows, (*Txn).send,
		// Each of these needs the answers to the above, and trips of its own.
		(*Txn).loadLockedOrders, (*Txn).lockHolds, (*Txn).loadTerms, (*Txn).loadSurveys, (*Txn).loadUnlockedBatches,
		(*Txn).readUnlockedOrders,
		(*Txn).loadUses,
	}
	for _, step := range steps {
		if err := step(t); err != nil {
			return err
		}
	}
	return t.ReserveIDs(t.Stock.Needs.IDs)
}

func (t *Txn) queueRows() error {
	t.queueTransfers()
	t.queueOrderLocks()
	t.queueBatches()
	t.queueRecordLocks()
	t.queueProductFacts()
	t.queueRecallFacts()
	t.queueLedgerFacts()
	t.queueStockFacts()
	t.queueScanFacts()
	t.queueLocationFacts()
	return t.ctx.Err()
}

// Decide runs a rule, and loads what it lacks, until it has an outcome.
// It is for work that has the transaction to itself.
func Decide[Reply any](t *Txn, rule func(*allocation.Stock) (Reply, error)) (Reply, error) {
	for {
		reply, err := allocation.Decide(t.Stock, rule)
		if !errors.Is(err, allocation.ErrLacksRows) {
			return reply, err
		}
		if err := t.Load(); err != nil {
			return reply, err
		}
	}
}

// Do is Decide for a rule without a reply.
func (t *Txn) Do(rule func(*allocation.Stock) error) error {
	_, err := Decide(t, func(s *allocation.Stock) (allocation.Done, error) { return allocation.Done{}, rule(s) })
	return err
}
