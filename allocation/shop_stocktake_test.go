package allocation_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
)

// stocktake is an open one. Each of its steps takes a minute, and so does the time between two.
type stocktake struct {
	shop
	head  allocation.Stocktake
	lines []*allocation.StocktakeLine
}

func (s shop) openStocktakeBy(r allocation.StocktakeRequest) reply[allocation.Stocktake] {
	return decide(s, request{invalid: r.Check()}, func(stock *allocation.Stock) (*allocation.Stocktake, error) {
		return stock.OpenStocktake(s.here(), r)
	})
}

func (s shop) openStocktake(locations ...string) *stocktake {
	s.pass(time.Minute)
	defer s.pass(time.Minute)
	return &stocktake{shop: s, head: s.openStocktakeBy(allocation.StocktakeRequest{Locations: locations}).ok()}
}

// booksOf takes every batch for touched, which costs only time.
func (b *books) booksOf(shelf *allocation.Shelf) allocation.ShelfBooks {
	known := allocation.ShelfBooks{
		Shelf: shelf, Touched: map[allocation.ID]bool{}, OnTrolleys: map[allocation.ID]allocation.Amount{},
	}
	for id := range b.batches {
		known.Touched[id] = true
	}
	for _, order := range b.orders {
		order.AddTrolley(known.OnTrolleys)
	}
	return known
}

func (t *stocktake) unlockedBooks(sku string) allocation.ShelfBooks {
	shelf := t.shelf(allocation.ShelfKey{Warehouse: t.here(), SKU: sku})
	for _, row := range t.batchesOn(shelf.Key) {
		shelf.Add(row)
	}
	return t.booksOf(shelf)
}

// countLine reads "MILK 5", perhaps with a lot, and then any of "at=A-1", "on=2027-04-01", "no-lot", "recount".
func countLine(text string) (line allocation.CountLine) {
	var goods []string
	for word := range strings.FieldsSeq(text) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "at":
			line.Location = value
		case "on":
			line.ExpiresOn = date(value)
		case "no-lot":
			line.NoLot = true
		case "recount":
			line.Recount = true
		default:
			goods = append(goods, word)
		}
	}
	line.Item = items(strings.Join(goods, " "))[0]
	return line
}

func (t *stocktake) try(texts ...string) reply[allocation.CountsReply] {
	t.t.Helper()
	t.pass(time.Minute)
	defer t.pass(time.Minute)
	r := allocation.CountsRequest{Lines: allocation.Map(texts, countLine)}
	known := map[string]allocation.ShelfBooks{}
	goods := allocation.Map(r.Lines, func(line allocation.CountLine) allocation.IdentifiedItem {
		item := t.identify(line.Item)
		known[item.SKU] = t.unlockedBooks(item.SKU)
		return item
	})
	return decide(t.shop, request{invalid: r.Check()}, func(stock *allocation.Stock) (*allocation.CountsReply, error) {
		return stock.EnterCounts(t.head.Scope(), r, goods, known, slices.Clip(t.lines))
	})
}

func (t *stocktake) see(texts ...string) allocation.CountsReply {
	t.t.Helper()
	entered := t.try(texts...).ok()
	for _, line := range entered.Lines {
		t.lines = append(t.lines, &line)
	}
	return entered
}

// postMilk books the stocktake's one product.
func (t *stocktake) postMilk(zeroUncounted bool) findings {
	t.t.Helper()
	t.pass(time.Minute)
	defer t.pass(time.Minute)
	key := allocation.ShelfKey{Warehouse: t.here(), SKU: "MILK"}
	post := func(stock *allocation.Stock) (*allocation.StocktakeFindings, error) {
		stock.LockEveryBatch(key)
		task := allocation.ShelfTask{
			StocktakeScope: t.head.Scope(), Books: t.booksOf(stock.Shelf(key.Warehouse, key.SKU)),
			Lines: t.lines, ZeroUncounted: zeroUncounted,
		}
		plan, found := stock.PlanShelf(task), &allocation.StocktakeFindings{}
		err := stock.PostShelf(task, plan)
		found.Add(plan)
		return found, err
	}
	return findings{t.books, decide(t.shop, request{forecasts: []allocation.Forecast{{ShelfKey: key}}}, post).ok()}
}

func (t *stocktake) post() findings { return t.postMilk(false) }

func (t *stocktake) postAndZero() findings { return t.postMilk(true) }

type findings struct {
	books *books
	allocation.StocktakeFindings
}

// want checks the differences and doubts, as in "A at A-1: 10 to 8 is -2".
func (f findings) want(wanted string) findings {
	f.books.t.Helper()
	lines := allocation.Map(slices.Concat(f.Differences, f.Doubts), func(d allocation.StocktakeDifference) string {
		return strings.TrimSpace(
			fmt.Sprintf("%s at %s: %s to %s is %s %s", d.Lot, d.Location, d.Expected, d.Counted, d.Change, d.Note))
	})
	f.books.want("differences", strings.Join(lines, ", "), wanted)
	return f
}
