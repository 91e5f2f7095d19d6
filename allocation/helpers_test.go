package allocation_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/fefo/fefo/allocation"
)

// TestMain fixes the seed of the property tests. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed": "20270310", "rapid.checks": "300", "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	amount = allocation.MustAmount
	date   = allocation.MustDate
	today  = date("2027-03-10")
)

// want compares values as they print.
func want(t testing.TB, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

// batch is undated when expiry is empty.
func batch(lot, quantity, expiry string) *allocation.Batch {
	b := &allocation.Batch{Lot: lot, Status: allocation.Active}
	if expiry != "" {
		b.ExpiresOn = date(expiry)
	}
	b.Apply(allocation.Inflow(allocation.SellableBucket, amount(quantity), allocation.Amount{}))
	return b
}

// amounts draws from low to high units of the given decimal place.
func amounts(low, high int64, places int) *rapid.Generator[allocation.Amount] {
	return rapid.Map(rapid.Int64Range(low, high), func(n int64) allocation.Amount {
		return amount(fmt.Sprintf("%de-%d", n, places))
	})
}
