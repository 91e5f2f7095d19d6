package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/query"
)

// offeredProducts bounds the matches that a draft asks the person to choose from.
const offeredProducts = 8

// draft is a receipt, basket or transfer that is being put together. Its lines
// live in the form alone, as lines.0.sku and so on, until it is booked. The browser keeps that form.
type draft struct {
	Lines   []draftLine
	Goods   catalogue
	Offered []query.ProductStock
	// OtherDates are what a delivery is asked about before it is booked.
	OtherDates []allocation.OtherDate
	// Unknown are the scans whose barcode no product has, and Owners the products that might get the first.
	Unknown []string
	Owners  []query.ProductStock

	// What the last step did.
	Added       draftLine
	Repeated    string // a serial that was in the list already
	SetAside    bool   // a scan joined Unknown
	Unmatched   bool   // a name or SKU found nothing
	Interrupted bool   // the text in the box was looked up, in place of booking
	Restored    bool

	// keepsSerials makes each pack with a serial number a line of its own. Other drafts only count each pack once:
	// a delivery would otherwise make a batch of each.
	keepsSerials bool
}

// draftLine maps a line's inputs to what was typed in them.
type draftLine map[string]string

var draftInputs = []string{
	"sku", "name", "barcode", "quantity", "lot", "expires_on", "no_expiry", "location", "unit_cost", "pack", "serials",
	"side", "batch_id", "cost_share",
}

func lineInput(i int, input string) string { return fmt.Sprintf("lines.%d.%s", i, input) }

func draftOf(typed url.Values) (d draft) {
	for i := 0; i < allocation.MaxLines && typed.Has(lineInput(i, "sku")); i++ {
		line := draftLine{}
		for _, input := range draftInputs {
			line[input] = typed.Get(lineInput(i, input))
		}
		d.Lines = append(d.Lines, line)
	}
	d.Unknown = slices.Clone(typed["unknown"][:min(len(typed["unknown"]), maxUnknownScans)])
	return d
}

func (d *draft) writeTo(typed url.Values) {
	for i, line := range d.Lines {
		for _, input := range draftInputs {
			typed.Set(lineInput(i, input), line[input])
		}
	}
}

func loadDraft(v *visit) (any, error) { return v.draft() }

func (v *visit) draft() (_ draft, err error) {
	d, wasEdited := v.result.(draft)
	if !wasEdited {
		d = draftOf(v.typed)
	}
	d.Goods, err = catalogueOf(v, d.Lines, func(line draftLine) string { return line["sku"] })
	return d, err
}

// draftStep empties a draft when that is asked for, or when it is someone else's. It leaves any other step to take.
func draftStep(take action) action {
	return func(v *visit) (done, error) {
		if drafter := v.typed.Get("drafter"); drafter != "" && drafter != v.actor.Name {
			return done{}, v.redirect(v.r.URL.Path) // the page was left open by whoever was signed in before
		}
		if v.typed.Has("clear") {
			return done{to: v.emptyDraftPath()}, nil
		}
		return take(v)
	}
}

// drafting books the draft only for the button that says so. Enter, which every scanner sends, adds a line.
func drafting(book action, keepsSerials bool) action {
	return draftStep(func(v *visit) (done, error) {
		d := draftOf(v.typed)
		d.keepsSerials = keepsSerials
		text := strings.TrimSpace(v.typed.Get("find"))
		v.typed.Del("find") // even one that fails, or the next scan would be glued to it
		if v.typed.Has("book") && text == "" && len(d.Unknown) == 0 {
			return book(v)
		}
		err := d.edit(v, text)
		d.writeTo(v.typed)
		return done{stay: d}, err
	})
}

// edit does what the button that was pressed asks for.
func (d *draft) edit(v *visit, text string) error {
	switch at, notRemoving := strconv.Atoi(v.typed.Get("remove")); {
	case notRemoving == nil && at >= 0 && at < len(d.Lines):
		d.Lines = slices.Delete(d.Lines, at, at+1)
	case v.typed.Has("restore"):
		d.Restored = true
		return d.addKnown(v)
	case v.typed.Has("forget"):
		d.forget(v)
	case v.typed.Has("find_owner"):
		return d.findOwners(v)
	case v.typed.Has("give_to"):
		return d.giveBarcodeTo(v, v.typed.Get("give_to"))
	case v.typed.Has("create"):
		return d.createProduct(v)
	case v.typed.Has("choose") || text != "":
		d.Interrupted = v.typed.Has("book")
		return d.find(v, cmp.Or(v.typed.Get("choose"), text))
	case v.typed.Has("book"):
		return fault.InvalidRequest.Because("form.scans_waiting")
	}
	return nil
}

// find adds the product that the text stands for, or offers those that it might.
func (d *draft) find(v *visit, text string) error {
	found, err := v.Reader.Search(v.ctx, v.actor, query.SearchFilter{
		Text: text, Paging: query.Paging{Limit: offeredProducts},
	})
	if err != nil {
		return err
	}
	if found.Scanned && len(found.Items) > 0 {
		return d.addScan(v, found.Items[0].SKU, text)
	}
	switch exact, err := v.Reader.Product(v.ctx, v.actor, text); {
	case err == nil:
		return d.add(exact.SKU, exact.Name)
	case fault.CodeOf(err) != fault.NotFound:
		return err
	}
	switch len(found.Items) {
	case 0:
		return d.miss(v, text)
	case 1:
		return d.add(found.Items[0].SKU, found.Items[0].Name)
	}
	d.Offered = found.Items
	return nil
}

func (d *draft) add(sku, name string) error {
	return d.append(draftLine{"sku": sku, "name": name, "quantity": "1"})
}

func (d *draft) append(line draftLine) error {
	if len(d.Lines) == allocation.MaxLines {
		return fault.BadField("lines", "form.too_many_lines", fault.Int("max", allocation.MaxLines))
	}
	d.Lines, d.Added = append(d.Lines, line), line
	return nil
}

// draftRequest reads the draft as the API would get it: a scanned line goes by its barcode, with all that is in it.
func draftRequest[Q any](v *visit) (Q, error) {
	values := maps.Clone(v.typed)
	for i, line := range draftOf(v.typed).Lines {
		if line["barcode"] != "" {
			values.Del(lineInput(i, "sku"))
		}
		if allocation.SameLot(line["lot"], v.scanOf(line["barcode"]).Lot) {
			values.Del(lineInput(i, "lot")) // no batch stands in for a lot that is named
		}
	}
	return decode[Q](values)
}

func submitDraft[Q, T any](v *visit, m method[Q, T]) (none T, _ error) {
	request, err := draftRequest[Q](v)
	if err != nil {
		return none, err
	}
	return send(v, m, request)
}

// bookedBefore is for a draft that was sent again, as after Back.
func (v *visit) bookedBefore() (warnings []string) {
	if v.replayed {
		return []string{v.say("draft.booked_before")}
	}
	return nil
}
