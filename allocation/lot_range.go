package allocation

import (
	"fmt"
	"strconv"
)

// LotRange is text such as "K100 to K150". A recall takes none, since lots have no order that every maker follows.
type LotRange struct {
	From string `json:"from"`
	To   string `json:"to" doc:"As it was written, which may leave out what it shares with from: K100 to 150."`
	// Certain is false where the text may as well be two years, two strengths, or one lot with a hyphen.
	Certain bool `json:"-"`
}

// ends returns both ends in full. They make a range if they are of one shape and ascend.
func (r LotRange) ends() (first, last numberedLot, isRange bool) {
	first = splitNumbers(r.From)
	last, fits := first.complete(splitNumbers(r.To))
	return first, last, fits && first.compare(last) < 0
}

// Contains reports whether the lot is of the ends' shape, and lies between them.
func (r LotRange) Contains(lot string) bool {
	first, last, isRange := r.ends()
	middle := splitNumbers(LotKey(lot))
	return isRange && middle.hasShapeOf(first) && first.compare(middle) <= 0 && middle.compare(last) <= 0
}

// Lots spells the range out. It returns none if there would be more than most,
// or if the ends differ in more than their last number.
func (r LotRange) Lots(most int) (lots []string) {
	first, last, isRange := r.ends()
	if !isRange || first.withLastNumber(last.lastNumber()).compare(last) != 0 {
		return nil
	}
	low, lowErr := strconv.Atoi(first.lastNumber())
	high, highErr := strconv.Atoi(last.lastNumber())
	if lowErr != nil || highErr != nil || high-low >= most {
		return nil
	}
	for step := range high - low + 1 {
		lots = append(lots, first.withLastNumber(fmt.Sprintf("%0*d", len(first.lastNumber()), low+step)).String())
	}
	return lots
}

func (r LotRange) String() string { return r.From + " to " + r.To }
