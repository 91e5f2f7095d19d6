package console

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/sheet"
	"github.com/fefo/fefo/inventory/query"
)

func (c *Console) stocktakeScreens() []screen {
	cancel := onPage(c.Store.CancelStocktake, "stocktake.was_cancelled")
	return []screen{
		{
			path: "/stocktakes", section: "floor", template: "stocktakes", load: loadStocktakes,
			actions: actions{"open": openStocktake},
		},
		{
			path: "/stocktakes/due", section: "floor", template: "count-due", load: loadCountDue,
			actions: actions{"open": openStocktake},
		},
		{
			path: "/stocktakes/{id}", section: "floor", template: "stocktake", load: byID(loadStocktake),
			actions: actions{"post": postStocktake, "cancel": cancel},
		},
		{
			path: "/stocktakes/{id}/count", section: "floor", template: "stocktake-count", needs: access.ManageStock,
			load:    byID(loadCounting),
			actions: actions{"scan": scanToCount, "count": enterCounts, "take-back": takeBackLine},
		},
		{
			path: "/stocktakes/{id}/lines", section: "floor", template: "stocktake-lines",
			load: byID(loadStocktakeLines), actions: actions{"take-back": takeBackLine},
		},
		{
			path: "/stocktakes/{id}/file", section: "floor", template: "stocktake-file", needs: access.ManageStock,
			uploads: true, load: byID(loadCountFile), actions: actions{"import": enterCountFile},
		},
	}
}

func stocktakePath(id allocation.ID) string { return "/stocktakes/" + id.String() }

func loadStocktakes(v *visit) (any, error) {
	return v.Reader.Stocktakes(v.ctx, v.actor, query.StocktakeFilter{Warehouse: v.scope, Paging: v.paging()})
}

func loadCountDue(v *visit) (any, error) {
	return v.Reader.CountDue(v.ctx, v.actor, query.CountDueFilter{Warehouse: v.workplace(), Paging: v.paging()})
}

// openStocktake takes its lists one name a line, or as ticks.
func openStocktake(v *visit) (done, error) {
	r, err := decode[allocation.StocktakeRequest](v.typed)
	if err != nil {
		return done{}, err
	}
	r.Locations, r.SKUs = linesOfEach(r.Locations), linesOfEach(r.SKUs)
	if v.typed.Has("ticked") && r.SKUs == nil {
		r.SKUs = []string{} // no tick must not mean every product
	}
	opened, err := send(v, v.Store.OpenStocktake, r)
	return done{to: stocktakePath(opened.ID) + "/count", message: v.say("stocktake.was_opened")}, err
}

func linesOfEach(texts []string) []string { return slices.Concat(allocation.Map(texts, linesOf)...) }

// stocktakeReview is a report with the start of each list.
type stocktakeReview struct {
	*allocation.StocktakeReport
	Names map[string]string // by SKU
}

// Batches is those that are counted, and those that have yet to be.
func (r stocktakeReview) Batches() int { return r.BatchesCounted + r.UncountedCount }

func loadStocktake(v *visit, id allocation.ID) (r stocktakeReview, err error) {
	const shown = 200
	r.StocktakeReport, err = v.Store.Stocktake(v.ctx, v.actor, id)
	if err != nil {
		return r, err
	}
	r.Differences, r.Doubts = r.Differences[:min(len(r.Differences), shown)], r.Doubts[:min(len(r.Doubts), shown)]
	r.Uncounted = r.Uncounted[:min(len(r.Uncounted), shown)]
	r.Names, err = v.Reader.Names(v.ctx, v.actor,
		allocation.Map(slices.Concat(r.Differences, r.Doubts), func(d allocation.StocktakeDifference) string {
			return d.SKU
		}))
	return r, err
}

// RecountPath leads to the counter's screen, which does not show what was expected.
func (r stocktakeReview) RecountPath(d allocation.StocktakeDifference) string {
	return countingPath(r.ID, d.Location, url.Values{
		"sku": {d.SKU}, "lot": {d.Lot}, "expires_on": {d.ExpiresOn.String()}, "recount": {"true"},
	})
}

// differenceTable is one of a review's two.
type differenceTable struct {
	stocktakeReview
	Rows []allocation.StocktakeDifference
}

// Table is for the template of that name.
func (r stocktakeReview) Table(rows []allocation.StocktakeDifference) differenceTable {
	return differenceTable{r, rows}
}

func postStocktake(v *visit) (done, error) {
	posted, err := submitOn(v, v.r.PathValue("id"), v.Store.PostStocktake)
	return done{message: v.say("stocktake.was_posted", "count", posted.DifferenceCount)}, v.showAnew(err)
}

func takeBackLine(v *visit) (done, error) {
	id, badID := v.id()
	line, badLine := parseID(v.typed.Get("for"))
	if err := cmp.Or(badID, badLine); err != nil {
		return done{}, err
	}
	_, err := send(v, about(id, v.Store.TakeBackCounts), allocation.TakeBackRequest{LineIDs: []allocation.ID{line}})
	return done{message: v.say("stocktake.taken_back")}, err
}

// countedLines is some lines of a stocktake, which tell nothing of what the books expect.
type countedLines struct {
	query.Stocktake
	Lines    query.Page[allocation.StocktakeLine]
	Products map[string]allocation.Product
}

func (v *visit) countedLines(id allocation.ID, filter query.LineFilter) (c countedLines, err error) {
	c.Stocktake, err = v.Reader.Stocktake(v.ctx, v.actor, id)
	if err != nil {
		return c, err
	}
	c.Lines, err = v.Reader.StocktakeLines(v.ctx, v.actor, id, filter)
	if err != nil {
		return c, err
	}
	c.Products, err = v.Reader.ProductsBySKU(v.ctx, v.actor,
		allocation.Map(c.Lines.Items, func(l allocation.StocktakeLine) string { return l.SKU }))
	return c, err
}

func loadStocktakeLines(v *visit, id allocation.ID) (countedLines, error) {
	return v.countedLines(id, query.LineFilter{SKU: v.query.Get("sku"), Paging: v.paging()})
}

func (v *visit) exportStocktake(format sheet.Format) (*query.Export, error) {
	id, err := parseID(v.query.Get("id"))
	if err != nil {
		return nil, err
	}
	if v.query.Get("list") == "lines" {
		return v.Reader.ExportStocktakeLines(v.ctx, v.actor, id, query.LineFilter{}, format)
	}
	report, err := v.Store.Stocktake(v.ctx, v.actor, id)
	if err != nil {
		return nil, err
	}
	return v.Reader.ExportFindings(v.ctx, v.actor, report, v.query.Get("list"), format)
}
