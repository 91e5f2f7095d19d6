package txn

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/internal/era"
)

// blockSize is the increment of the sequence id_blocks.
const blockSize = 1000

// ErrEraIsOver fails a transaction that must be run again after Source.BeginEra.
var ErrEraIsOver = errors.New("the database has been restarted, restored or replaced")

// BeginEra lets transactions go on after ErrEraIsOver.
func (s *Source) BeginEra(limits Limits) error {
	ctx, cancel := context.WithTimeout(context.Background(), limits.Total)
	defer cancel()
	return era.Ensure(ctx, s.Primary.Pool)
}

// queueBlock takes ids after the trip's locks, so the ids of one batch's
// entries, and of one object's events, rise in the order of their commits.
// It reads the catalogue's version too, which saves a statement.
func (t *Txn) queueBlock() {
	t.locksQueued = false
	t.Queue(`SELECT nextval('id_blocks'), version, era, ` + era.IsCurrentSQL + ` FROM catalogue`).QueryRow(func(row pgx.Row) error {
		var firstID int64
		var isCurrent bool
		err := row.Scan(&t.nextSerial, &t.catalogueVersion, &firstID, &isCurrent)
		t.blockEnd = t.nextSerial + blockSize
		if err == nil && (!isCurrent || t.nextSerial < firstID) {
			return ErrEraIsOver
		}
		return err
	})
}

func (t *Txn) newSerial() (int64, error) {
	if t.nextSerial == t.blockEnd {
		t.queueBlock()
		if err := t.Send(); err != nil {
			return 0, err
		}
	}
	t.nextSerial++
	return t.nextSerial - 1, nil
}

// NewID returns an id that nothing else has.
func (t *Txn) NewID(warehouse allocation.WarehouseID) (allocation.ID, error) {
	serial, err := t.newSerial()
	return allocation.ID{Warehouse: warehouse, Serial: serial}, err
}

// AfterLocks says that the queued statements take locks of the caller's own, so that its ids are taken after them.
func (t *Txn) AfterLocks() { t.locksQueued = true }
