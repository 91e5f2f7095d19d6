package console

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/query"
)

// noticeForm is a pasted notice, and what it names.
type noticeForm struct {
	query.NoticeReading
	Digest string // of the text that was read, so that one edited since is read again
}

// isLikely says which products start ticked. A name alone may be any word of the prose.
func isLikely(p query.NoticeProduct) bool { return len(p.NamedLots) > 0 || p.ByCode }

// recallNotice reads the notice and, once the person has seen that reading, starts its recalls.
func recallNotice(v *visit) (done, error) {
	text := v.typed.Get("text")
	reading, err := v.Reader.ReadNotice(v.ctx, v.actor, query.NoticeRequest{Text: text})
	if err != nil {
		return done{}, err
	}
	form := noticeForm{reading, digest([]byte(text))}
	if v.typed.Get("read") != form.Digest {
		v.typed.Set("codes", strings.Join(reading.Codes, "\n"))
		v.typed.Del("product")
		for _, p := range reading.Products {
			if isLikely(p) {
				v.typed.Add("product", p.SKU)
			}
		}
		if v.typed.Has("book") {
			err = fault.New(fault.InvalidState, "the notice was changed, so nothing is blocked yet; check what it names now, and press again")
		}
		return done{stay: form}, err
	}
	if !v.typed.Has("book") {
		return done{stay: form}, nil
	}
	next, err := startRecalls(v, reading)
	if err != nil {
		return done{stay: form}, err
	}
	return next, nil
}

// noticeRequests makes a recall of each ticked product.
func (v *visit) noticeRequests(reading query.NoticeReading) (requests []inventory.RecallRequest, _ error) {
	reference := strings.TrimSpace(v.typed.Get("reference"))
	if reference == "" {
		return nil, fault.Invalid("reference", "is required")
	}
	for _, p := range reading.Products {
		if !slices.Contains(v.typed["product"], p.SKU) {
			continue
		}
		request := inventory.RecallRequest{SKU: p.SKU, Reference: reference, Reason: strings.TrimSpace(v.typed.Get("reason"))}
		request.AllLots = slices.Contains(v.typed["every_lot"], p.SKU)
		if !request.AllLots {
			for _, lot := range p.NamedLots {
				request.Lots = append(request.Lots, lot.Lot)
			}
			request.Lots = slices.Concat(request.Lots, v.typed["lots of "+p.SKU], linesOf(v.typed.Get("codes")))
		}
		if !request.AllLots && len(request.Lots) == 0 {
			return nil, fault.New(fault.InvalidRequest, "the notice names no lot of %s; tick some, or every lot, or untick the product", p.Name)
		}
		requests = append(requests, request)
	}
	if len(requests) == 0 {
		return nil, fault.New(fault.InvalidRequest, "tick at least one product")
	}
	return requests, nil
}

// startRecalls goes on after a failure, since each recall that starts is stock that no longer sells.
func startRecalls(v *visit, reading query.NoticeReading) (done, error) {
	requests, err := v.noticeRequests(reading)
	if err != nil {
		return done{}, err
	}
	started := 0
	for _, request := range requests {
		// Pressing again repeats only the recalls that failed or were changed.
		key := digest(fmt.Appendf(nil, "%s %q %v %q %q", v.typed.Get("key"), request.SKU, request.Selection, request.Reference, request.Reason))
		if _, failure := sendAs(v, key, v.Store.Recall, request); failure == nil {
			started++
		} else if err == nil {
			err = failure
		}
	}
	if err != nil && started > 0 {
		shown, _ := v.problem(err)
		err = fault.New(shown.Code, "only %d of the %d recalls started; press again for the rest (%s)", started, len(requests), shown.Detail)
	}
	return done{
		to:      "/recalls/report?reference=" + url.QueryEscape(requests[0].Reference),
		message: fmt.Sprintf("Started %s. Each says below what it blocks.", plural(started, "recall", "recalls")),
	}, err
}

// recallsOf returns the recalls of the notice that the address names, oldest first.
func (v *visit) recallsOf(reference string) (ids []allocation.ID, _ error) {
	found, err := v.Reader.Recalls(v.ctx, v.actor, query.RecallFilter{Reference: reference, Paging: query.Paging{Limit: query.MaxLimit}})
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
