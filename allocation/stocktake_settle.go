package allocation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

// maxChoices bounds the lots or locations that a question names.
const maxChoices = 10

// SettleLine gives a line its product, label and place. What the counter left out is taken from the books where they
// leave no choice, and asked for otherwise, while the counter still stands at the shelf.
func (s *Stock) SettleLine(t StocktakeScope, books ShelfBooks, seen Seen, line StocktakeLine) (StocktakeLine, error) {
	line.SKU = books.Key.SKU
	if line.CountedAt.Before(t.OpenedAt) { // by another server's clock
		line.CountedAt = t.OpenedAt
	}
	if !t.coversProduct(line.SKU) {
		return line, fault.BadField("sku", "stocktake.product_outside", fault.SKU("product", line.SKU))
	}
	if err := cmp.Or(checkSurvivesExport("lot", seen.Lot), checkOneLine("location", seen.Location)); err != nil {
		return line, err
	}
	meant := books.meantBy(seen)
	var err error
	line.Location, err = t.placeOf(seen, meant)
	if err != nil {
		return line, err
	}
	here := t.batchesAt(meant, line.Location)
	label, err := s.labelOf(books.Shelf, seen, likeliest(here, meant), line.Quantity)
	line.Lot, line.ExpiresOn = label.Lot, label.ExpiresOn
	for _, b := range narrowed(here, func(b *Batch) bool { return b.Label().Equal(label) }) {
		line.OnTrolleys = line.OnTrolleys.Add(books.OnTrolleys[b.ID].Min(b.Quantity))
	}
	return line, err
}

func batchesWhere(batches []*Batch, wanted func(*Batch) bool) (found []*Batch) {
	for _, b := range batches {
		if wanted(b) {
			found = append(found, b)
		}
	}
	return found
}

// narrowed returns the batches that are wanted, or all if none is.
func narrowed(batches []*Batch, wanted func(*Batch) bool) []*Batch {
	if !slices.ContainsFunc(batches, wanted) {
		return batches
	}
	return batchesWhere(batches, wanted)
}

func (b *Batch) hasStock() bool { return b.Quantity.IsPositive() }

// meantBy returns the batches, empty ones too, whose labels a line may mean.
func (books ShelfBooks) meantBy(seen Seen) []*Batch {
	agrees := func(b *Batch) bool { return seen.AgreesWith(b.ExpiresOn) }
	ofLot := books.Lot(seen.Lot)
	switch {
	case seen.NoLot:
		return batchesWhere(ofLot, agrees)
	case seen.Lot == "" && seen.LacksExpiry():
		return books.Batches()
	case seen.Lot == "":
		lacksLot := func(b *Batch) bool { return b.Lot == "" && b.hasStock() }
		return narrowed(batchesWhere(books.Batches(), agrees), lacksLot)
	case len(ofLot) > 0:
		return narrowed(ofLot, agrees)
	}
	// A barcode may give the lot of stock that was booked by its date alone.
	return batchesWhere(books.Lot(""), func(b *Batch) bool { return b.hasStock() && !seen.LacksExpiry() && agrees(b) })
}

// HasWithoutLot reports whether there is stock that has this expiry, or none, and no lot.
func (books ShelfBooks) HasWithoutLot(expiresOn Date) bool {
	return slices.ContainsFunc(books.Lot(""), func(b *Batch) bool { return b.hasStock() && b.ExpiresOn == expiresOn })
}

// placeOf returns the location of a line, which the stocktake must cover.
func (t StocktakeScope) placeOf(seen Seen, meant []*Batch) (string, error) {
	if seen.Location != "" {
		if !t.CoversPlace(seen.Location) {
			return "", fault.BadField("location", "stocktake.location_outside", fault.Quote("location", seen.Location))
		}
		return seen.Location, nil
	}
	covered := batchesWhere(meant, func(b *Batch) bool { return t.CoversPlace(b.Location) })
	places := firstOfEach(Map(narrowed(covered, (*Batch).hasStock), func(b *Batch) string { return b.Location }),
		LocationKey)
	if len(places) == 0 {
		places = t.Locations
	}
	switch {
	case len(places) == 0 || slices.Contains(places, ""):
		return "", nil
	case len(places) == 1:
		return places[0], nil
	}
	return "", fault.BadField("location", "stocktake.which_location",
		fault.Text("locations", strings.Join(places[:min(len(places), maxChoices)], ", ")))
}

// batchesAt returns those of a lot's batches that a count in a location is of.
func (t StocktakeScope) batchesAt(batches []*Batch, location string) []*Batch {
	if t.overlooksPlaces(batches) {
		location = ""
	}
	key := LocationKey(location)
	return batchesWhere(batches, func(b *Batch) bool { return LocationKey(b.Location) == key })
}

// overlooksPlaces reports whether the books give a lot no location, so that wherever it is counted is its place.
func (t StocktakeScope) overlooksPlaces(lot []*Batch) bool {
	isPlaced := func(b *Batch) bool { return b.Location != "" }
	return len(lot) > 0 && t.CoversPlace("") && !slices.ContainsFunc(narrowed(lot, (*Batch).hasStock), isPlaced)
}

// likeliest returns the labels that packs in a place may have, by the books.
func likeliest(here, anywhere []*Batch) []Label {
	batches := narrowed(anywhere, (*Batch).hasStock)
	if slices.ContainsFunc(here, (*Batch).hasStock) {
		batches = batchesWhere(here, (*Batch).hasStock)
	}
	return firstOfEach(Map(batches, (*Batch).Label), func(l Label) Label { return Label{LotKey(l.Lot), l.ExpiresOn} })
}

// LabelChoices returns the labels among which a counter chooses, for packs whose barcode gives none.
func (t StocktakeScope) LabelChoices(stock []*Batch, location string) []Label {
	return likeliest(t.batchesAt(stock, location), stock)
}

// labelOf completes what a counter saw from the labels that it may mean.
func (s *Stock) labelOf(shelf *Shelf, seen Seen, choices []Label, quantity Amount) (Label, error) {
	switch {
	case len(choices) == 1 && seen.AgreesWith(choices[0].ExpiresOn):
		return choices[0], nil
	case len(choices) > 1 && seen.Lot == "" && !seen.NoLot:
		return Label{}, whichLabel("lot", shelf.Key.SKU, choices)
	case len(choices) > 1 && seen.LacksExpiry():
		return Label{}, whichLabel("expires_on", shelf.Key.SKU, choices)
	case len(choices) > 0 || seen.NoExpiry || quantity.IsZero() || !seen.LacksExpiry() && !seen.ByMonth:
		return seen.Label, nil
	}
	onRecord, isKnown := Label{}.OtherExpiry(s.DatesOnRecord(shelf.Key.SKU, seen.Lot))
	switch {
	case isKnown && seen.AgreesWith(onRecord):
		return Label{seen.Lot, onRecord}, nil
	case seen.LacksExpiry() && s.WasEverDated(shelf.Key.SKU):
		return Label{}, fault.BadField("expires_on", "receipt.expiry_missing", fault.SKU("product", shelf.Key.SKU))
	}
	return seen.Label, nil
}

func whichLabel(field, sku string, choices []Label) error {
	return fault.BadField(field, "stocktake.which_label", fault.SKU("product", sku),
		fault.Clauses("labels", Map(choices[:min(len(choices), maxChoices)], Label.describe)))
}

// WarnOfLine returns what a counter should hear of a settled line, if anything.
func (s *Stock) WarnOfLine(books ShelfBooks, line *StocktakeLine) (none fault.Message) {
	if line.Quantity.IsZero() {
		return none
	}
	label, ofLot := line.Seen().Label, books.Lot(line.Lot)
	obstacle := books.PackObstacle(books.Terms(s.Now), label)
	isOnRecord := func(b *Batch) bool { return b.ExpiresOn == label.ExpiresOn }
	switch {
	case obstacle != NoObstacle:
		return fault.Say("receipt.blocked", Goods(line.SKU, line.Lot), blockedAs(obstacle))
	case slices.ContainsFunc(ofLot, isOnRecord):
		return none
	case line.Lot != "" && len(ofLot) > 0:
		return fault.Say("stocktake.other_expiry", Goods(line.SKU, line.Lot),
			Expiry("on_record", ofLot[0].ExpiresOn))
	}
	like := SlipsAmong(batchesWhere(books.Batches(), (*Batch).hasStock), books.Terms(s.Now).Today).Of(label)
	if like != nil {
		return fault.Say("stocktake.may_be_slip", Goods(line.SKU, line.Lot),
			fault.Nested("label", like.Label().describe()))
	}
	return fault.Say("stocktake.not_on_record", Goods(line.SKU, line.Lot))
}
