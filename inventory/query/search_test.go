package query_test

import (
	"testing"

	"github.com/fefo/fefo/allocation"

	"github.com/fefo/fefo/inventory/query"
)

func TestASearchForARecallFindsWhatThatRecallWouldCatch(t *testing.T) {
	c, r, ctx := newChain(t)
	c.Product("MILK", allocation.ProductRequest{GTINs: []string{"4006381333931"}})
	c.Stock("W1", "MILK", "M100", "2027-04-01", "3")
	c.Stock("W1", "MILK", "M1005", "2027-04-01", "3")
	c.Stock("W2", "EGGS", "M-100", "2027-04-01", "3")
	const pack = "(01)04006381333931(10)"
	for text, expected := range map[string]string{
		"m-100": "[M100] ", "Lot # M100": "[M100] ", "MIOO": "[M100] ", "M100": "[M100 M1005] ", "M101": "[] ",
		pack + "M100": "[M100 M1005] ", pack + "M10": "[M100 M1005] M10", pack + "Z9": "[] Z9",
	} {
		found := must(r.Search(ctx, inW1, query.SearchFilter{Text: text, Lookalikes: true}))
		want(t, line(lotNumbers(found.Lots), found.NewLot), expected)
	}
}
