package allocation

import (
	"slices"

	"github.com/fefo/fefo/internal/fault"
)

// lockActiveRecall returns a recall of that SKU, under the exclusive lock of each of its products.
func (s *Stock) lockActiveRecall(id ID, sku string) (*Recall, error) {
	if _, err := s.lockWithRepacked(ForRelabel, sku); err != nil {
		return nil, err
	}
	recall := s.recall(id)
	if recall.Status != RecallActive {
		return nil, fault.InvalidState.Because("recall.lifted_already")
	}
	s.lockProducts(ForRelabel, recall.Products()...)
	return recall, s.stopIfLacking()
}

// addSteps makes a recall its next version.
func (s *Stock) addSteps(recall *Recall, steps ...RecallStep) {
	recall.Version, recall.Steps = recall.Version+1, slices.Clip(recall.Steps)
	for _, step := range steps {
		step.Actor, step.At = s.Actor.Name, s.Now
		recall.Steps = append(recall.Steps, step)
	}
}

// saveRecall stores and announces a recall's next version, and returns what the actor may see of it.
func (s *Stock) saveRecall(recall *Recall, event EventType, steps ...RecallStep) *Recall {
	s.addSteps(recall, steps...)
	s.write(recall)
	s.Announce(event, 0, recall)
	return new(recall.Only(s.Actor.Reaches))
}

// LiftRecall ends a recall of that SKU. A batch sells again when the last recall on it is lifted.
func (s *Stock) LiftRecall(id ID, sku string, r ReasonRequest) (*Recall, error) {
	recall, err := s.lockActiveRecall(id, sku)
	if err != nil {
		return nil, err
	}
	// Every shelf, since transfers may have carried the recall beyond its warehouses.
	var shelves []ShelfKey
	for _, product := range recall.Products() {
		for _, w := range s.Needs.Surveys.get(s, product).Warehouses {
			shelves = append(shelves, ShelfKey{w.ID, product})
		}
	}
	if err := s.stopIfLacking(); err != nil {
		return nil, err
	}
	caught, err := s.lockCaughtBy(id, shelves...)
	if err != nil {
		return nil, err
	}
	for _, b := range caught {
		if b.IsBlockedBy(id) {
			free(s, b, Cause{Kind: LiftEntry, Reference: id, Reason: r.Reason})
		}
	}
	s.reviewPutBacks(caught...)
	recall.Status = RecallLifted
	s.write(CatalogueChanged{})
	return s.saveRecall(recall, RecallEnded, RecallStep{Kind: StepLifted, Reason: r.Reason}), nil
}

// ClearanceRequest says that a batch is not of the recalled stock after all.
type ClearanceRequest struct {
	BatchID ID     `json:"batch_id"`
	Reason  string `json:"reason" doc:"How that was established."`
}

// Check is for before the request is decided.
func (r ClearanceRequest) Check() error {
	if err := checkReason(r.Reason); err != nil {
		return err
	}
	if r.BatchID.IsZero() {
		return fault.BadField("batch_id", "value.required")
	}
	return nil
}

// Clear frees a batch's receipt line from a recall, wherever it is or goes, for as long as it keeps that batch's label.
// What was repacked from it is freed too, unless another of its inputs is caught. The SKU is the recall's.
func (s *Stock) Clear(id ID, sku string, r ClearanceRequest) (*Recall, error) {
	recall, err := s.lockActiveRecall(id, sku)
	if err != nil {
		return nil, err
	}
	b, line, err := s.lockWithReceiptLine(r.BatchID)
	if err != nil {
		return nil, err
	}
	if !b.IsBlockedBy(id) {
		return nil, withBatch(s, b, fault.InvalidState.Because("recall.does_not_block", fault.ID("batch", b.ID)))
	}
	cause, freed := Cause{Kind: ClearEntry, Reference: id, Reason: r.Reason}, clearedWith(id, b, line)
	for _, other := range freed {
		free(s, other, cause)
	}
	if !recall.HasCleared(b) {
		cleared := Clearance{b.ReceiptLine(), NewNet(recall).For(b.SKU).otherProduct(), b.Label()}
		recall.Clearances = append(slices.Clip(recall.Clearances), cleared)
	}
	repacked, err := s.rejudgeRepacked(recall, cause)
	if err != nil {
		return nil, err
	}
	isClosed := func(warehouse string) bool { return !s.Actor.Reaches(warehouse) }
	freed = append(freed, repacked...)
	s.reviewPutBacks(freed...)
	for _, other := range freed {
		if slices.ContainsFunc(onSaleIn(other, s.Needs.InTransit.get(s, other.SKU)), isClosed) {
			return nil, fault.Forbidden.Because("recall.clearance_too_wide", fault.Text("actor", s.Actor.Name))
		}
	}
	s.write(CatalogueChanged{})
	step := RecallStep{Kind: StepCleared, Warehouse: b.Warehouse, BatchID: b.ID, Label: b.Label(), Reason: r.Reason}
	return s.saveRecall(recall, RecallCleared, step), nil
}

// clearedWith returns those of a product's batches that a clearance of b frees from the recall.
func clearedWith(recall ID, b *Batch, batches []*Batch) []*Batch {
	return slices.DeleteFunc(slices.Clone(batches), func(other *Batch) bool {
		return other.ReceiptLine() != b.ReceiptLine() || !other.IsBlockedBy(recall) || !other.Label().Equal(b.Label())
	})
}

// ClearedIn returns the warehouses in which a clearance of b puts stock on sale, now or when a transfer arrives.
func ClearedIn(recall ID, b *Batch, batches []*Batch, transfers []*Transfer) (warehouses []string) {
	for _, freed := range clearedWith(recall, b, batches) {
		warehouses = append(warehouses, onSaleIn(freed, transfers)...)
	}
	return warehouses
}

func onSaleIn(freed *Batch, transfers []*Transfer) []string {
	warehouses := []string{freed.Warehouse}
	isUnderway := func(item TransferItem) bool { return item.BatchID == freed.ID && item.InTransit.IsPositive() }
	for _, transfer := range transfers {
		if slices.ContainsFunc(transfer.Items, isUnderway) {
			warehouses = append(warehouses, transfer.To)
		}
	}
	return warehouses
}
