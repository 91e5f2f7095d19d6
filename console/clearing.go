package console

import (
	"crypto/rand"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// previewedItems bounds the rows of a preview. Its totals are of them all, and the note has them all.
const previewedItems = 500

func (c *Console) clearingScreens() []screen {
	return []screen{
		{
			path: "/clearing", section: "floor", template: "clearing", needs: access.Dispose,
			load: loadClearingChoice, actions: actions{"clearing": previewOrBook},
		},
		{
			path: "/clearing/list", section: "floor", template: "clearing-list", needs: access.Dispose, drafts: true,
			load: loadClearingList, actions: actions{"draft": draftStep(editClearingList)},
		},
		{path: "/clearing/{id}", section: "floor", template: "clearing-note", load: byID(loadClearingNote)},
	}
}

// clearingChoice has what can be cleared until the address says which, and then only that.
type clearingChoice struct {
	By      string // the name in the address
	Recall  query.Recall
	Recalls []choice
	Notes   query.Page[allocation.ClearingHead]
}

func loadClearingChoice(v *visit) (_ any, err error) {
	var c clearingChoice
	switch {
	case v.query.Has("recall"):
		id, err := parseID(v.query.Get("recall"))
		if err != nil {
			return nil, err
		}
		report, err := v.Reader.Recall(v.ctx, v.actor, id)
		return clearingChoice{By: "recall", Recall: report.Recall}, err
	case v.query.Has("location"):
		return clearingChoice{By: "location"}, nil
	case v.query.Has("expired"):
		return clearingChoice{By: "expired"}, nil
	}
	recalls, err := v.Reader.Recalls(v.ctx, v.actor, query.RecallFilter{
		Status: string(allocation.RecallActive), Paging: query.Paging{Limit: pageSize},
	})
	if err != nil {
		return nil, err
	}
	c.Recalls = allocation.Map(recalls.Items, func(r query.Recall) choice {
		return choice{r.ID.String(), v.aside(r.Name, r.Reason)}
	})
	c.Notes, err = v.Reader.Clearings(v.ctx, v.actor, query.ClearingFilter{Warehouse: v.scope, Paging: v.paging()})
	return c, err
}

// clearingPreview is a dry run, cut to what a screen can show.
type clearingPreview struct {
	allocation.Clearing
	Digest              string
	Warnings            []string
	MoreItems, MoreLeft int
}

// previewOrBook books only what a preview has shown. Where that is out of date, it shows a new one.
func previewOrBook(v *visit) (done, error) {
	request, err := decode[allocation.ClearingRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	request.BatchIDs, err = v.listedBatches()
	if err != nil {
		return done{}, err
	}
	var outOfDate error
	if v.typed.Has("book") && request.ExpectedDigest != "" {
		booked, err := send(v, v.Store.AdjustMany, request)
		switch code := fault.CodeOf(err); {
		case code == fault.VersionConflict || code == fault.IdempotencyKeyReused:
			outOfDate = err
		case err != nil:
			return done{}, err
		case !booked.ID.IsZero():
			return done{
				to: "/clearing/" + booked.ID.String(), message: v.say("clearing.booked"),
				warnings: append(v.bookedBefore(), v.warned(booked.Warnings)...),
			}, nil
		}
	}
	preview, err := v.previewClearing(request)
	if err != nil {
		return done{}, err
	}
	return done{stay: preview}, outOfDate
}

func (v *visit) previewClearing(request allocation.ClearingRequest) (*clearingPreview, error) {
	v.typed.Set("key", rand.Text()) // each preview can be confirmed once
	request.DryRun, request.ExpectedDigest = true, ""
	outcome, err := send(v, v.Store.AdjustMany, request)
	if err != nil {
		return nil, err
	}
	p := &clearingPreview{Clearing: outcome.Clearing, Digest: outcome.Digest, Warnings: v.warned(outcome.Warnings)}
	p.Items, p.Left = p.Items[:min(len(p.Items), previewedItems)], p.Left[:min(len(p.Left), previewedItems)]
	p.MoreItems, p.MoreLeft = len(outcome.Items)-len(p.Items), len(outcome.Left)-len(p.Left)
	return p, nil
}

// ClearingPreview is nil unless the page answers a press of Preview, or a Confirm that came too late.
func (p *page) ClearingPreview() *clearingPreview {
	preview, _ := p.Result.(*clearingPreview)
	return preview
}

func loadClearingNote(v *visit, id allocation.ID) (allocation.Clearing, error) {
	return v.Reader.Clearing(v.ctx, v.actor, id)
}

// ClearingKinds are those that the role may book.
func (p *page) ClearingKinds() []choice {
	kinds := []allocation.EntryKind{
		allocation.Dispose, allocation.ReturnToSupplier, allocation.Freeze, allocation.Unfreeze,
	}
	if p.Can.ManageStock {
		kinds = append(kinds, allocation.Damage)
	}
	return allocation.Map(kinds, func(kind allocation.EntryKind) choice {
		return choice{string(kind), p.visit.label("clearing.kind", kind)}
	})
}

var suggestedReasonCodes = []string{
	"expired", "recalled", "damaged", "temperature", "quality", "lost", "overstock", "wrong_delivery", "other_cause",
}

// ReasonCodes are those that forms suggest, after a blank.
func (p *page) ReasonCodes() []choice {
	return append(choices("", p.visit.say("clearing.no_code")),
		allocation.Map(suggestedReasonCodes, func(code string) choice { return choice{code, p.ReasonCode(code)} })...)
}

// ReasonCode words a suggested code. A program's own is shown as it is.
func (p *page) ReasonCode(code string) string {
	if !slices.Contains(suggestedReasonCodes, code) {
		return code
	}
	return p.visit.label("clearing.code", code)
}
