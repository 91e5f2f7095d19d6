package benchmarks

import (
	"fmt"
	"testing"
)

func repackOf(batch, outputs string) call {
	return call{request: "POST /v1/repacks", body: fmt.Sprintf(
		`{"warehouse": "W1", "inputs": [{"batch_id": %q, "quantity": 1}], "outputs": [%s]}`, batch, outputs)}
}

func bagsOf(sku string, lot int) string {
	return fmt.Sprintf(`{"sku": %q, "lot": "B%d", "quantity": 100}`, sku, lot)
}

// BenchmarkRepack repacks a sack, and recalls one that went into 1,000 repacks, or through 10 products in turn.
func BenchmarkRepack(b *testing.B) {
	s := openShop(b, smallShop)
	newSack := func(b *testing.B) (sku, batch string) {
		sku = newProduct(b, s.Client)
		return sku, receipt(1, receiptLine(sku, "BAD", 1_000_000, 30)).send(b, s.Client).Get("batches.0.id")
	}
	_, sack := newSack(b)
	bags := newProduct(b, s.Client)
	for _, outputs := range []int{1, 1000} {
		s.timeRepeated(b, fmt.Sprint("outputs=", outputs),
			repackOf(sack, lines(outputs, func(i int) string { return bagsOf(bags, i) })))
	}
	s.timeCalls(b, "recall/repacks=1000", func(b *testing.B) call {
		sku, batch := newSack(b)
		made := newProduct(b, s.Client)
		for i := range 1000 {
			repackOf(batch, bagsOf(made, i)).send(b, s.Client)
		}
		return recallOf(sku, "BAD")
	})
	s.timeCalls(b, "recall/steps=10", func(b *testing.B) call {
		sku, batch := newSack(b)
		for i := range 10 {
			batch = repackOf(batch, bagsOf(newProduct(b, s.Client), i)).send(b, s.Client).Get("batches.0.id")
		}
		return recallOf(sku, "BAD")
	})
}
