package console_test

import (
	"net/http"
	"testing"
)

func TestAStoredRefusalIsWordedByItsKeyOrElseAsItWasStored(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	c := s.as("admin")
	const sale = "do=draft&key=a&book=sell&warehouse=W1&lines.0.sku=MILK&lines.0.quantity=1200"
	for range 2 {
		c.post("/till", sale).has(http.StatusConflict, "Whole milk: 1,200 requested, 20 available.")
	}
	s.expect(`SELECT string_agg(k, ' ' ORDER BY k) FROM operations, jsonb_object_keys(reply::jsonb) k WHERE refused`,
		"code detail shortages")
	for _, message := range []string{`'["a.key.that.has.gone"]'`, "NULL"} {
		_, err := s.Primary.Exec(t.Context(), "UPDATE operations SET message = "+message+" WHERE refused")
		if err != nil {
			t.Fatal(err)
		}
		c.post("/till", sale).has(http.StatusConflict, "MILK: 1200 requested, 20 available.")
	}
}
