package allocation

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Selection says which stock of a SKU a recall is about: some lots, all lots, or an expiry range.
type Selection struct {
	Lots        []string `json:"lots,omitempty" doc:"Matched ignoring case and outer spaces."`
	AllLots     bool     `json:"all_lots,omitzero"`
	ExpiresFrom Date     `json:"expires_from,omitzero" doc:"The first expiry date of the range."`
	ExpiresTo   Date     `json:"expires_to,omitzero" doc:"The last expiry date of the range."`
}

// Matches errs on the safe side: stock that lacks the lot or expiry being
// matched cannot be told apart from the bad stock, so it matches too.
func (s Selection) Matches(lot string, expiresOn Date) bool {
	switch {
	case s.AllLots || s.Unidentified(lot, expiresOn):
		return true
	case len(s.Lots) > 0:
		return slices.ContainsFunc(s.Lots, func(recalled string) bool { return SameLot(recalled, lot) })
	}
	return !expiresOn.Before(s.ExpiresFrom) && !s.ExpiresTo.Before(expiresOn)
}

// Unidentified reports whether the stock lacks what the selection goes by.
func (s Selection) Unidentified(lot string, expiresOn Date) bool {
	if len(s.Lots) > 0 {
		return LotKey(lot) == ""
	}
	return !s.AllLots && expiresOn.IsZero()
}

// RecallStatus says whether a recall blocks stock.
type RecallStatus string

// The states of a recall. A drill is never stored.
const (
	RecallActive RecallStatus = "active"
	RecallLifted RecallStatus = "lifted"
	RecallDrill  RecallStatus = "drill"
)

// Recall blocks some stock of one SKU until it is lifted.
type Recall struct {
	ID      ID           `json:"id,omitzero" doc:"Absent from a drill."`
	Status  RecallStatus `json:"status" enum:"active,lifted,drill"`
	Version int64        `json:"version"`
	SKU     string       `json:"sku"`
	Reason  string       `json:"reason"`
	Selection
	Warehouses []string     `json:"warehouses,omitempty" doc:"Absent when it covers them all."`
	Steps      []RecallStep `json:"steps" doc:"Oldest first."`
}

// The kinds of RecallStep.
const (
	StepStarted      = "started"
	StepShelfChecked = "shelf_checked"
	StepLifted       = "lifted"
)

// RecallStep is who did what about a recall, when and why.
type RecallStep struct {
	Kind      string    `json:"kind" enum:"started,shelf_checked,lifted"`
	Warehouse string    `json:"warehouse,omitzero"`
	Actor     string    `json:"actor"`
	At        time.Time `json:"at"`
	Reason    string    `json:"reason"`
}

// Covers reports whether the recall applies in the warehouse.
func (r *Recall) Covers(warehouse string) bool {
	return len(r.Warehouses) == 0 || slices.Contains(r.Warehouses, warehouse)
}

// Only keeps the parts of the recall that are about the warehouses that a caller may see.
func (r *Recall) Only(reaches func(warehouse string) bool) Recall {
	seen := *r
	seen.Warehouses = slices.DeleteFunc(slices.Clone(r.Warehouses), func(code string) bool { return !reaches(code) })
	seen.Steps = slices.DeleteFunc(slices.Clone(r.Steps), func(s RecallStep) bool { return s.Warehouse != "" && !reaches(s.Warehouse) })
	return seen
}

// Notice tells a till which packs of a SKU must not leave, though the books say that they cannot.
type Notice struct {
	RecallID  ID     `json:"recall_id"`
	Warehouse string `json:"warehouse"`
	SKU       string `json:"sku"`
	Reason    string `json:"reason"`
	Selection
}

// LookalikeKey is equal for codes that people mistake for each other: O for 0,
// I or L for 1, a dash or space more or less, leading zeros lost.
func LookalikeKey(code string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		switch r = unicode.ToUpper(r); {
		case r == 'O':
			return '0'
		case r == 'I' || r == 'L':
			return '1'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, code), "0")
}
