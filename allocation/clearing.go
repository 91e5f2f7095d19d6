package allocation

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// ClearingBooked follows the BatchAdjusted of each of its batches.
var ClearingBooked = eventType("clearing.booked")

// ClearingHead is what a list shows of a clearing.
type ClearingHead struct {
	ID         ID        `json:"id,omitzero" doc:"Absent when nothing was booked."`
	Warehouse  string    `json:"warehouse"`
	Kind       EntryKind `json:"kind" enum:"dispose,return_to_supplier,freeze,unfreeze,damage"`
	Reason     string    `json:"reason"`
	ReasonCode string    `json:"reason_code,omitzero"`
	ClearingScope
	BatchCount int       `json:"batch_count"`
	TotalCost  Amount    `json:"total_cost" doc:"Of the units that were taken."`
	Actor      string    `json:"actor"`
	At         time.Time `json:"at"`
}

// Clearing is the note of one adjustment to many batches, with their names and labels of that time.
type Clearing struct {
	ClearingHead
	Items []ClearingItem `json:"items" doc:"What was taken, in walking order."`
	Left  []ClearingItem `json:"left" doc:"The other units of the selected batches."`
}

// ClearingItem is the units of one batch that were in one state.
type ClearingItem struct {
	BatchID    ID        `json:"batch_id"`
	SKU        string    `json:"sku"`
	Name       string    `json:"name"`
	Unit       string    `json:"unit,omitzero"`
	Lot        string    `json:"lot"`
	ExpiresOn  Date      `json:"expires_on"`
	Location   string    `json:"location"`
	State      UnitState `json:"state" enum:"sellable,held,short_dated,expired,recalled,suspected,damaged,frozen,missing"`
	Quantity   Amount    `json:"quantity"`
	Cost       Amount    `json:"cost"`
	Held       Amount    `json:"held,omitzero" doc:"The part that orders had to give up."`
	OnTrolleys Amount    `json:"on_trolleys,omitzero" doc:"The part that pickers have yet to put back."`
}

// ClearingOutcome is the reply to a ClearingRequest.
type ClearingOutcome struct {
	Clearing
	Batches  []*Batch `json:"batches" doc:"Those that changed, as they are afterwards."`
	Digest   string   `json:"digest" doc:"For expected_digest."`
	Warnings []string `json:"warnings,omitempty"`
	warnings `json:"-"`
}

func (*Clearing) isWrite() {}

// Identity makes it Announced.
func (c *Clearing) Identity() (string, int64) { return c.ID.String(), 1 }

// digest stands for what a person has agreed to. That of a freeze leaves the quantities out:
// it loses nothing, and must not wait for the tills to pause.
func (c *Clearing) digest() string {
	hash := sha256.New()
	for _, item := range c.Items {
		if c.Kind == Freeze {
			item.Quantity = Amount{}
		}
		_, _ = fmt.Fprintln(hash, c.Kind, item.BatchID, item.Lot, item.ExpiresOn, item.State, item.Quantity)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
