package table

import (
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

// IsLocated is the condition on "batches b" that lets a statement use the index of locations.
const IsLocated = `b.location_key <> '' AND NOT b.deleted`

// LocationColumns selects from "locations l" what ScanLocation reads.
const LocationColumns = `l.name, l.use, l.reason, l.changed_by, l.changed_at, l.version`

// ScanLocation leaves Warehouse to the caller. More is for columns that follow.
func ScanLocation(row pgx.Row, l *allocation.Location, more ...any) error {
	err := row.Scan(append([]any{&l.Name, &l.Use, &l.Reason, &l.ChangedBy, &l.ChangedAt, &l.Version}, more...)...)
	l.ChangedAt = l.ChangedAt.UTC()
	return err
}
