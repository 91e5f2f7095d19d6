package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// A line of a repack's draft is on one side of it, which is the list of the request that it goes into.
const (
	inputSide  = "inputs"
	outputSide = "outputs"
)

// repacking is the draft of a repack, and the latest that were booked.
type repacking struct {
	Draft  draft
	Recent repacks
	stock  map[string][]query.Batch // of the inputs, by SKU
}

func loadRepacking(v *visit) (_ any, err error) {
	r := repacking{stock: map[string][]query.Batch{}}
	r.Draft, err = v.draft()
	if err != nil {
		return nil, err
	}
	for _, line := range r.Draft.Lines {
		if _, loaded := r.stock[line["sku"]]; loaded || line["side"] != inputSide {
			continue
		}
		stocked, err := v.Reader.Batches(v.ctx, v.actor, query.BatchFilter{
			Warehouse: v.scope, SKU: line["sku"], Stocked: true, Paging: query.Paging{Limit: query.MaxLimit},
		})
		if err != nil {
			return nil, err
		}
		r.stock[line["sku"]] = stocked.Items
	}
	recent, err := v.Reader.Repacks(v.ctx, v.actor, query.RepackFilter{
		Warehouse: v.scope, Paging: query.Paging{Limit: recentRepacks, Cursor: v.query.Get("cursor")},
	})
	if err != nil {
		return nil, err
	}
	r.Recent, err = v.withGoods(recent)
	return r, err
}

// BatchesToUse are those that an input's packs may be of. Of several, the person must choose.
func (p *page) BatchesToUse(r repacking, line draftLine) (all []choice) {
	scan := p.visit.scanOf(line["barcode"])
	for _, b := range r.stock[line["sku"]] {
		if (allocation.Label{Lot: scan.Lot, ExpiresOn: scan.ExpiresOn}).Contradicts(b.Label()) {
			continue
		}
		facts := []string{cmp.Or(b.Lot, p.visit.say("common.no_lot")), p.visit.date(b.ExpiresOn), b.Location}
		if p.Scope == "" {
			facts = append(facts, p.Place(b.Warehouse))
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		label := p.visit.aside(strings.Join(facts, " · "), p.visit.quantity(b.Sellable))
		all = append(all, choice{b.ID.String(), label})
	}
	isChosen := func(c choice) bool { return c.Value == line["batch_id"] }
	// A batch that has run out since it was chosen must not silently become another.
	if len(all) > 1 || len(all) == 1 && line["batch_id"] != "" && !isChosen(all[0]) {
		all = slices.Insert(all, 0, choice{"", p.visit.say("common.choose")})
	}
	return all
}

// draftRepack is drafting, where each new line gets a side, and a button moves a line to the other.
func draftRepack(v *visit) (done, error) {
	if at, err := strconv.Atoi(v.typed.Get("other_side")); err == nil {
		side := lineInput(at, "side")
		v.typed.Set(side, map[string]string{inputSide: outputSide, outputSide: inputSide}[v.typed.Get(side)])
	}
	next, err := drafting(bookRepack, false)(v)
	if d, wasEdited := next.stay.(draft); wasEdited {
		for i, line := range d.Lines {
			line["side"] = cmp.Or(line["side"], likelySide(line, d.Lines[:i]))
		}
		d.writeTo(v.typed)
	}
	return next, err
}

// likelySide takes the first product for what is used up, until another has been scanned.
func likelySide(line draftLine, earlier []draftLine) string {
	isOther := func(l draftLine) bool { return l["sku"] != line["sku"] || l["side"] != inputSide }
	if slices.ContainsFunc(earlier, isOther) {
		return outputSide
	}
	return inputSide
}

func bookRepack(v *visit) (done, error) {
	values, lines, err := repackValues(v)
	if err != nil {
		return done{}, err
	}
	request, err := decode[allocation.RepackRequest](values)
	if err != nil {
		return done{}, lines.onInputs(err)
	}
	first, err := v.Reader.BatchEver(v.ctx, v.actor, request.Inputs[0].BatchID)
	if err != nil {
		return done{}, err
	}
	request.Warehouse = first.Warehouse
	booked, err := send(v, v.Store.Repack, request)
	return done{
		to: "/repacks/" + booked.ID.String(), message: v.say("repack.booked"),
		warnings: append(v.bookedBefore(), v.warned(booked.Warnings)...),
	}, lines.onInputs(err)
}

// repackLines maps each item of a request, such as outputs.0, to the place of its line in the draft.
type repackLines map[string]int

// repackValues sorts the draft's lines into the two lists of a request.
func repackValues(v *visit) (url.Values, repackLines, error) {
	d, err := v.draft()
	if err != nil {
		return nil, nil, err
	}
	values, lines, counts := url.Values{"reference": v.typed["reference"]}, repackLines{}, map[string]int{}
	for i, line := range d.Lines {
		side := line["side"]
		item := fmt.Sprintf("%s.%d", side, counts[side])
		lines[item], counts[side] = i, counts[side]+1
		switch {
		case side == inputSide && line["batch_id"] == "":
			return nil, nil, fault.BadField(lineInput(i, "batch_id"), "value.required")
		case side == inputSide: // it goes by its batch, so the pack that its barcode stands for must be named
			barcode, _ := d.Goods[line["sku"]].BarcodeOf(v.scanOf(line["barcode"]))
			line["pack"] = cmp.Or(line["pack"], barcode.Pack)
		case line["barcode"] != "":
			delete(line, "sku")
		}
		for input, typed := range line {
			values.Set(item+"."+input, typed)
		}
	}
	if counts[inputSide] == 0 || counts[outputSide] == 0 {
		return nil, nil, fault.InvalidRequest.Because("form.repack_one_sided")
	}
	return values, lines, nil
}

// onInputs points a refusal of the request at the draft's inputs.
func (lines repackLines) onInputs(err error) error {
	if refused := fault.As(err); refused != nil {
		for i, e := range refused.Errors {
			if path := strings.Split(inputName(e.Field), "."); len(path) == 3 {
				refused.Errors[i].Field = lineInput(lines[path[0]+"."+path[1]], path[2])
			}
		}
	}
	return err
}
