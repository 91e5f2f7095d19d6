package console

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// recallsOf returns the recalls of the notice that the address names, oldest first.
func (v *visit) recallsOf(reference string) (ids []allocation.ID, _ error) {
	filter := query.RecallFilter{Reference: reference, Paging: query.Paging{Limit: query.MaxLimit}}
	found, err := v.Reader.Recalls(v.ctx, v.actor, filter)
	if err != nil {
		return nil, err
	}
	if reference == "" || len(found.Items) == 0 {
		return nil, fault.New(fault.NotFound, "no recall has the reference %.100q", reference)
	}
	for _, r := range slices.Backward(found.Items) {
		ids = append(ids, r.ID)
	}
	return ids, nil
}

// loadRecallReports is the printed report of one recall, or of all those of a notice.
func loadRecallReports(v *visit) (any, error) {
	var ids []allocation.ID
	id, err := v.id()
	if v.r.PathValue("id") == "" {
		ids, err = v.recallsOf(v.query.Get("reference"))
	} else {
		ids = append(ids, id)
	}
	if err != nil {
		return nil, err
	}
	reports := make([]recall, len(ids))
	return reports, v.Reader.InOneSnapshot(v.ctx, func(ctx context.Context) (err error) {
		for i := 0; i < len(ids) && err == nil; i++ {
			reports[i], err = v.readRecall(ctx, ids[i], query.MaxLimit)
		}
		return err
	})
}
