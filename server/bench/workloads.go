package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// The stock is one shop, W0, with every SKU; and branches, which share as many shelves among them.
const (
	skus          = 2000
	branches      = 100
	skusPerBranch = skus / branches
	lotsPerSKU    = 5
	unitsPerLot   = 1_000_000_000
	stockedUnits  = 2 * skus * lotsPerSKU * unitsPerLot
	longestBasket = 8
)

type workload struct {
	name  string
	alone bool // has one till, whatever the options say
	order func(*takings, *Till) error
}

var workloads = []workload{
	{name: "hot", order: func(k *takings, t *Till) error { return k.sell(t, 0, 0) }},
	{name: "basket", order: (*takings).sellBasket},
	{name: "spread", order: func(k *takings, t *Till) error { return k.sell(t, 0, rand.N(skus)) }},
	{name: "alone", order: (*takings).sellBasket, alone: true},
	{name: "hold", order: (*takings).holdThenConfirm},
	{name: "warehouses", order: func(k *takings, t *Till) error {
		return k.sell(t, 1+rand.N(branches), rand.N(skusPerBranch))
	}},
}

// Workloads returns the names of all workloads.
func Workloads() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

// takings count what the replies say was sold.
type takings struct{ orders, units atomic.Int64 }

func (k *takings) note(units int, err error) error {
	if err == nil {
		k.orders.Add(1)
		k.units.Add(int64(units))
	}
	return err
}

func allocate(t *Till, mode string, warehouse int, products ...int) ([]byte, error) {
	lines := make([]string, len(products))
	for i, product := range products {
		lines[i] = fmt.Sprintf(`{"sku":"P%d","quantity":"1"}`, product)
	}
	return t.Send("POST /v1/allocations",
		fmt.Sprintf(`{"mode":"%s","warehouse":"W%d","lines":[%s]}`, mode, warehouse, strings.Join(lines, ",")))
}

func (k *takings) sell(t *Till, warehouse int, products ...int) error {
	_, err := allocate(t, "sell", warehouse, products...)
	return k.note(len(products), err)
}

// sellBasket takes the nth SKU about 1/n times as often as the first.
func (k *takings) sellBasket(t *Till) error {
	products := make([]int, 1+rand.N(longestBasket))
	for i := range products {
		products[i] = int(math.Pow(skus, rand.Float64())) - 1
	}
	return k.sell(t, 0, products...)
}

func (k *takings) holdThenConfirm(t *Till) error {
	reply, err := allocate(t, "hold", 0, rand.N(skus))
	if err != nil {
		return err
	}
	var hold struct {
		ID string `json:"id"`
	}
	if err := json.Unmarshal(reply, &hold); err != nil {
		return err
	}
	_, err = t.Send("POST /v1/allocations/"+hold.ID+"/confirm", "{}")
	return k.note(1, err)
}

// stock fills an empty server through its API.
func stock(target Target) error {
	till, err := target.dial()
	if err != nil {
		return err
	}
	defer till.hangUp()
	for warehouse, products := 0, skus; warehouse <= branches; warehouse, products = warehouse+1, skusPerBranch {
		if _, err := till.Send(fmt.Sprintf("PUT /v1/warehouses/W%d", warehouse),
			`{"name":"Benchmark","time_zone":"UTC"}`); err != nil {
			return err
		}
		if _, err := till.Send(fmt.Sprintf("POST /v1/imports?warehouse=W%d", warehouse),
			stockList(products)); err != nil {
			return err
		}
	}
	return nil
}

func stockList(products int) string {
	var list strings.Builder
	list.WriteString("sku,name,lot,expires_on,location,quantity,unit_cost\n")
	for product := range products {
		for lot := 1; lot <= lotsPerSKU; lot++ {
			expiry := time.Now().AddDate(0, lot, 0).Format(time.DateOnly)
			fmt.Fprintf(&list, "P%d,Product %[1]d,L%d,%s,A-%[1]d,%[4]d,1.25\n", product, lot, expiry, unitsPerLot)
		}
	}
	return list.String()
}
