package console

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

func (v *visit) everyRecall(filter query.RecallFilter) ([]query.Recall, error) {
	return query.EveryItem(func(paging query.Paging) (query.Page[query.Recall], error) {
		filter.Paging = paging
		return v.Reader.Recalls(v.ctx, v.actor, filter)
	})
}

// recallsOf returns the recalls of the notice that the address names, oldest first.
func (v *visit) recallsOf(reference string) (ids []allocation.ID, _ error) {
	if reference == "" {
		return nil, fault.NotFound.Because("missing.empty_reference")
	}
	found, err := v.everyRecall(query.RecallFilter{Reference: reference})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.NotFound.Because("missing.reference", fault.Excerpt("reference", reference, 100))
	}
	for _, r := range slices.Backward(found) {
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
