package api

import (
	"context"
	"time"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/inventory/query"
)

// Overview is the state of the stock, and for an admin that of the backups.
type Overview struct {
	query.Overview
	Backup *BackupState `json:"backup,omitzero" doc:"Only for an admin, and only of the private database."`
}

// BackupState says when the private database was last backed up.
type BackupState struct {
	LastAt *time.Time `json:"last_at" doc:"When the last good backup began, daily or manual; null if there is none."`
}

func (a *API) getOverview(ctx context.Context, actor access.Actor, filter query.WarehouseFilter) (Overview, error) {
	stock, err := a.Reader.Overview(ctx, actor, filter)
	if err != nil || a.LastBackup == nil || !actor.Can(access.Administer) {
		return Overview{Overview: stock}, err
	}
	var state BackupState
	if at := a.LastBackup(); !at.IsZero() {
		state.LastAt = &at
	}
	return Overview{stock, &state}, nil
}
