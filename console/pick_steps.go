package console

import (
	"cmp"
	"net/url"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/gs1"
)

// lastLabel names the weight label that was just picked, in the screen's address. Read again, it is far more likely a
// double trigger than another piece of the same weight.
const lastLabel = "last"

// toteOrder is the order that a picker's form is about.
func (v *visit) toteOrder() string { return cmp.Or(v.typed.Get("allocation_id"), v.r.PathValue("id")) }

// doneInTote names the tote, in a wave.
func (v *visit) doneInTote(key string) done {
	if number := v.typed.Get("tote"); number != "" {
		return done{message: v.say("wave.in_tote", "tote", number, "outcome", v.say(key))}
	}
	return done{message: v.say(key)}
}

// onTote is onPage for a picker's form.
func onTote[Q, T any](m methodOnID[Q, T], key string) action {
	return func(v *visit) (done, error) {
		_, err := submitOn(v, v.toteOrder(), m)
		return v.doneInTote(key), err
	}
}

// PackField lets a quantity count packs. It has no choices for a product without any.
func (p *page) PackField(f form, product allocation.Product) field {
	return among(p.visit.packChoices(product), f.Field("select", "pack", p.visit.say("packs.counted_in")))
}

// handful is the form of a pick or a put-back: what the screen offered, and what the picker scanned or typed.
type handful struct {
	allocation.PickRequest
	SKU     string             `json:"sku"`
	Offered allocation.Amount  `json:"offered"`
	Least   *allocation.Amount `json:"least"` // that completes a weighed line

	order allocation.ID
	terms allocation.ProductTerms
	scan  allocation.Scan
}

func (v *visit) readHandful() (h handful, err error) {
	h, err = decode[handful](v.typed)
	if err != nil {
		return h, err
	}
	h.order, err = parseID(v.toteOrder())
	if err != nil {
		return h, err
	}
	h.Brief = true
	h.scan, _ = gs1.Parse(h.Barcode, allocation.DateOf(v.Now())) // the store refuses what cannot be read
	if h.SKU != "" {
		product, err := v.Reader.Product(v.ctx, v.actor, h.SKU)
		h.terms = product.Terms()
		return h, err
	}
	return h, nil
}

// isAsOffered reports whether the picker has left the quantity alone.
func (h *handful) isAsOffered() bool { return h.Quantity.Equal(h.Offered) && h.Pack == "" }

// labelCounts reports whether the scan says how much is in the hand. A serial is of one pack. Where only loose units
// are wanted, the barcode of a pack is that of the opened one.
func (h *handful) labelCounts() bool {
	barcode, _ := h.terms.BarcodeOf(h.scan)
	wantsPacks := h.terms.Split(h.Offered, h.terms.Unit) != nil
	isOnePiece := h.scan.Serial != "" && barcode.Pack == "" && h.terms.QuantityDecimals == 0
	return !h.scan.IsZero() || barcode.Rest == allocation.RestGrams || isOnePiece || barcode.Pack != "" && wantsPacks
}

// labelWeight is zero unless the scan says what the piece weighs.
func (h *handful) labelWeight() allocation.Amount {
	barcode, _ := h.terms.BarcodeOf(h.scan)
	if !allocation.IsWeight(h.terms.Unit) || barcode.Rest != allocation.RestGrams && !h.scan.Measures(h.terms.Unit) {
		return allocation.Amount{}
	}
	label, _ := h.terms.Measure(h.SKU, allocation.Amount{}, "", h.scan) // the store refuses what is unclear
	return label.Quantity
}

// checkAgainstLabel refuses a typed weight that the scanned label contradicts.
func (h *handful) checkAgainstLabel(r allocation.PickRequest) error {
	label := h.labelWeight()
	typed, unclear := h.terms.Measure(h.SKU, r.Quantity, r.Pack, h.scan)
	if unclear != nil || label.IsZero() || r.Quantity.IsZero() || typed.Quantity.Equal(label) {
		return nil
	}
	return fault.InvalidRequest.Because("form.weight_differs",
		fault.Amount("label", label), fault.Amount("typed", typed.Quantity))
}

// request leaves the quantity to the label, or else keeps the barcode of a pack from changing what the number counts.
func (h *handful) request() (allocation.PickRequest, error) {
	r := h.PickRequest
	barcode, _ := h.terms.BarcodeOf(h.scan)
	switch {
	case h.labelCounts() && h.isAsOffered():
		r.Quantity, r.Pack = allocation.Amount{}, ""
	case r.Pack != "" || barcode.Pack == "":
	case h.terms.Unit != "":
		r.Pack = h.terms.Unit
	default: // its unit has no name to send
		return r, fault.BadField("pack", "form.pack_or_units", fault.Text("pack", barcode.Pack))
	}
	return r, h.checkAgainstLabel(r)
}

// pickPack sends a weight as final, unless it is so light that more pieces must follow.
func pickPack(v *visit) (done, error) {
	h, err := v.readHandful()
	if err != nil {
		return done{}, err
	}
	request, err := h.request()
	if err != nil {
		return done{}, err
	}
	isWeighedByLabel := h.Least != nil && h.labelWeight().IsPositive()
	if isWeighedByLabel && request.Quantity.IsZero() && h.Barcode == v.query.Get(lastLabel) {
		return done{}, fault.InvalidRequest.Because("form.label_read_twice", fault.Amount("label", h.labelWeight()))
	}
	if h.Least != nil {
		weighed, unclear := h.terms.Measure(h.SKU, request.Quantity, request.Pack, h.scan) // the store says why
		request.Final = unclear == nil && !weighed.Quantity.Less(*h.Least)
	}
	_, err = send(v, about(h.order, v.Store.Pick), request)
	next, place := v.doneInTote("pick.done.picked"), v.r.URL.Query()
	place.Del(lastLabel)
	if isWeighedByLabel {
		place.Set(lastLabel, h.Barcode)
	}
	next.to = (&url.URL{Path: v.r.URL.Path, RawQuery: place.Encode()}).String()
	return next, err
}

// putPackBack takes a pack with a serial off alone. After a scan the screen waits for the next; a press moves on.
func putPackBack(v *visit) (done, error) {
	h, err := v.readHandful()
	if err != nil {
		return done{}, err
	}
	request, err := h.request()
	if err != nil {
		return done{}, err
	}
	_, err = send(v, about(h.order, v.Store.PutBack), request)
	next := v.doneInTote("pick.done.put_back")
	if h.Barcode == "" && v.typed.Has("then") {
		next.to = localPath(v.typed.Get("then"))
	}
	return next, err
}
