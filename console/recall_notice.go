package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// recallNotice reads the notice and, once the person has seen that reading, starts its recalls.
func recallNotice(v *visit) (done, error) {
	form, err := v.readNotice(v.typed.Get("text"))
	if err != nil {
		return done{}, err
	}
	if v.typed.Get("read") != form.Digest {
		form.tickWhatItNames(v.typed)
		if v.typed.Has("book") {
			err = fault.InvalidState.Because("notice.changed")
		}
		return done{stay: form}, err
	}
	if !v.typed.Has("book") {
		return done{stay: form}, nil
	}
	next, err := startRecalls(v, &form)
	if err != nil {
		return done{stay: form}, err
	}
	return next, nil
}

// noticeRequests makes the recalls of each product of which anything is ticked.
func noticeRequests(typed url.Values, form *noticeForm) (requests []allocation.RecallRequest, _ error) {
	reference, reason := strings.TrimSpace(typed.Get("reference")), strings.TrimSpace(typed.Get("reason"))
	if reference == "" {
		return nil, fault.BadField("reference", "value.required")
	}
	for _, sku := range tickedProducts(typed) {
		selections, err := tickedSelections(typed, form.card(sku))
		if err != nil {
			return nil, err
		}
		for _, s := range selections {
			requests = append(requests, allocation.RecallRequest{
				SKU: sku, Reference: reference, Reason: reason, Selection: s,
			})
		}
	}
	if len(requests) == 0 {
		return nil, fault.InvalidRequest.Because("notice.nothing_ticked")
	}
	return requests, nil
}

// tickedSelections returns two for lots and an expiry range, which one recall cannot have together.
func tickedSelections(typed url.Values, card noticeCard) (selections []allocation.Selection, _ error) {
	if slices.Contains(typed[everyLotInput], card.SKU) {
		return []allocation.Selection{{AllLots: true}}, nil
	}
	if lots := tickedLots(typed, card); len(lots) > 0 {
		selections = append(selections, allocation.Selection{Lots: lots})
	}
	if slices.Contains(typed[byExpiryInput], card.SKU) {
		from, noFrom := allocation.ParseDate(typed.Get(expiresFromInput + card.SKU))
		to, noTo := allocation.ParseDate(typed.Get(expiresToInput + card.SKU))
		if noFrom != nil || noTo != nil || to.Before(from) {
			return nil, fault.InvalidRequest.Because("notice.no_dates", fault.Text("name", card.Name))
		}
		selections = append(selections, allocation.Selection{ExpiresFrom: from, ExpiresTo: to})
	}
	if len(selections) == 0 {
		return nil, fault.InvalidRequest.Because("notice.no_codes", fault.Text("name", card.Name))
	}
	return selections, nil
}

// tickedLots adds the notice's other codes, but none that would bring back a lot which the person has unticked.
func tickedLots(typed url.Values, card noticeCard) []string {
	lots := slices.Clone(typed[lotsInput+card.SKU])
	if !slices.Contains(typed[byCodesInput], card.SKU) {
		return lots
	}
	hasABox := map[string]bool{}
	for _, lot := range card.NamedLots {
		hasABox[allocation.LookalikeKey(lot.Lot)] = true
	}
	for _, code := range linesOf(typed.Get("codes")) {
		if !hasABox[allocation.LookalikeKey(code)] {
			lots = append(lots, code)
		}
	}
	return lots
}

// startRecalls goes on after a failure, since each recall that starts is stock that no longer sells.
func startRecalls(v *visit, form *noticeForm) (done, error) {
	requests, err := noticeRequests(v.typed, form)
	if err != nil {
		return done{}, err
	}
	next := done{to: "/recalls/report?reference=" + url.QueryEscape(requests[0].Reference)}
	started, repeated := 0, []string{}
	for _, request := range requests {
		card := form.card(request.SKU)
		if slices.ContainsFunc(card.Running, func(r query.Recall) bool { return v.repeats(request, &r.Recall) }) {
			repeated = append(repeated, card.Name)
			continue
		}
		// Pressing again repeats only the recalls that failed or were changed.
		key := digest(fmt.Appendf(nil, "%s %q %v %q %q",
			v.typed.Get("key"), request.SKU, request.Selection, request.Reference, request.Reason))
		_, failure := sendAs(v, key, v.Store.Recall, request)
		if failure == nil {
			started++
		}
		err = cmp.Or(err, failure)
	}
	if running := started + len(repeated); err != nil && running > 0 {
		shown := v.problem(err)
		err = shown.Code.Because("notice.partly_started", fault.Int("started", running),
			fault.Int("count", len(requests)), fault.Nested("cause", shown.Message))
	}
	if started > 0 {
		next.message = v.say("recall_notice.started", "count", started)
	}
	if len(repeated) > 0 {
		next.warnings = []string{v.say("recall_notice.repeated", "products", slices.Compact(repeated))}
	}
	if left := form.namedButUnticked(v.typed); len(left) > 0 {
		next.warnings = append(next.warnings, v.say("recall_notice.unticked", "products", left))
	}
	return next, err
}

// repeats reports whether a recall with the same reference selects all that the request would, wherever it would.
func (v *visit) repeats(request allocation.RecallRequest, running *allocation.Recall) bool {
	everywhere := len(running.Warehouses) == 0 && !running.OnlyElsewhere
	uncovered := func(code string) bool { return !running.Covers(code) }
	covers := everywhere || v.actor.IsLimited() && !slices.ContainsFunc(v.actor.Warehouses, uncovered)
	if !covers || running.Reference != request.Reference {
		return false
	}
	if len(request.Lots) == 0 {
		return running.AllLots == request.AllLots &&
			running.ExpiresFrom == request.ExpiresFrom && running.ExpiresTo == request.ExpiresTo
	}
	named := map[string]bool{}
	for _, lot := range running.Lots {
		named[allocation.LotKey(lot)] = true
	}
	return !slices.ContainsFunc(request.Lots, func(lot string) bool { return !named[allocation.LotKey(lot)] })
}
