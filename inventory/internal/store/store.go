// Package store has every statement that locks or writes stock. It meets the needs of an allocation.Stock, and
// writes the changes that rules have made to it.
//
// Statements are queued and sent together, so a whole group of sales costs two round trips. Locks are taken in one
// order: products, shelves, then the orders, transfers and batches under those shelves, and idempotency keys last.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/inventory/internal/catalogue"
)

// Store is the primary database.
type Store struct {
	Now       func() time.Time
	primary   *database.Primary
	catalogue *catalogue.Cache
	holds     *lru.Cache[allocation.ID, recentHold]
}

// New returns the store of a migrated database.
func New(primary *database.Primary, now func() time.Time) *Store {
	holds, _ := lru.New[allocation.ID, recentHold](recentHolds) // fails only for a size below 1
	return &Store{Now: now, primary: primary, catalogue: catalogue.New(), holds: holds}
}

// Connections returns how many transactions can be open at once.
func (s *Store) Connections() int { return int(s.primary.Config().MaxConns) }

// IsSharded reports whether the database is a Citus cluster.
func (s *Store) IsSharded() bool { return s.primary.Sharded }

// WarehouseByCode returns nil when there is none. Its zone may be out of date, so only a shelf's decides the day.
func (s *Store) WarehouseByCode(ctx context.Context, code string) (*allocation.Warehouse, error) {
	return s.findWarehouse(ctx, func(all *catalogue.Warehouses) *allocation.Warehouse { return all.ByCode[code] })
}

// WarehouseByID is WarehouseByCode for an id.
func (s *Store) WarehouseByID(ctx context.Context, id allocation.WarehouseID) (*allocation.Warehouse, error) {
	return s.findWarehouse(ctx, func(all *catalogue.Warehouses) *allocation.Warehouse { return all.ByID[id] })
}

// Warehouses returns all that there are now, by code.
func (s *Store) Warehouses(ctx context.Context) ([]*allocation.Warehouse, error) {
	all, err := s.catalogue.Current().CheckWarehouses(ctx, s.primary)
	if err != nil {
		return nil, err
	}
	return all.All, nil
}

type warehouseFinder func(*catalogue.Warehouses) *allocation.Warehouse

func (s *Store) findWarehouse(ctx context.Context, find warehouseFinder) (*allocation.Warehouse, error) {
	edition := s.catalogue.Current()
	if found := find(edition.Warehouses()); found != nil {
		return found, nil
	}
	all, err := edition.CheckWarehouses(ctx, s.primary)
	if err != nil {
		return nil, err
	}
	return find(all), nil
}

// CheckWarehouses lets an idle server forget those that a restore or a failover has taken.
func (s *Store) CheckWarehouses(ctx context.Context) error {
	_, err := s.catalogue.Current().CheckWarehouses(ctx, s.primary)
	return err
}

const (
	recallSQL   = `SELECT document FROM recalls WHERE id = $1`
	transferSQL = `SELECT document FROM transfers WHERE warehouse_id = $1 AND id = $2`
)

// FindRecall reads one without a lock, for what never changes: its SKU and warehouses.
func (s *Store) FindRecall(ctx context.Context, id allocation.ID) (*allocation.Recall, error) {
	recall, err := scanJSON[allocation.Recall](s.primary.QueryRow(ctx, recallSQL, id.Number))
	if errors.Is(err, pgx.ErrNoRows) || err == nil && recall.ID != id {
		return nil, allocation.NoRecall(id)
	}
	return recall, err
}

// FindTransfer reads one without a lock, for what never changes: its ends and its SKUs.
func (s *Store) FindTransfer(ctx context.Context, id allocation.ID) (*allocation.Transfer, error) {
	transfer, err := scanJSON[allocation.Transfer](s.primary.QueryRow(ctx, transferSQL, id.Warehouse, id.Number))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, allocation.NoTransfer(id)
	}
	return transfer, err
}

func scanJSON[T any](row pgx.Row) (*T, error) {
	var document []byte
	if err := row.Scan(&document); err != nil {
		return nil, err
	}
	value := new(T)
	return value, json.Unmarshal(document, value)
}
