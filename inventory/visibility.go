package inventory

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/inventory/internal/store"
)

// RequireAllShown refuses a stored reply or event that tells of a warehouse which is closed to the actor.
// The warehouse that the document itself is of does not count: the caller has settled that.
func RequireAllShown(actor access.Actor, document []byte) error {
	if !actor.IsLimited() {
		return nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(document)); ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if token.Kind() == '"' && !actor.Reaches(token.String()) && namesWarehouse(decoder) {
			return fault.Forbidden.Because("access.tells_of_closed", fault.Text("actor", actor.Name))
		}
	}
}

// namesWarehouse is about the string that was just read.
func namesWarehouse(decoder *jsontext.Decoder) bool {
	at := decoder.StackPointer()
	container, tokens := decoder.StackIndex(decoder.StackDepth())
	if container == '[' {
		list := at.Parent().LastToken()
		return list == "filled_by" || list == "warehouses"
	}
	isValue := tokens%2 == 0
	isHeader := at.Parent() == "/columns" // of an import
	return isValue && at.LastToken() == "warehouse" && decoder.StackDepth() > 1 && !isHeader
}

// requireAllTold is RequireAllShown for a stored reply that is looked up. A refusal, or a shortage, can tell of a
// warehouse without naming it.
func (s *Store) requireAllTold(ctx context.Context, actor access.Actor, stored *store.Operation) error {
	if err := RequireAllShown(actor, stored.Reply); err != nil || !actor.IsLimited() {
		return err
	}
	closed := fault.Forbidden.Because("access.may_tell_of_closed", fault.Text("actor", actor.Name))
	if stored.MayTellOfUnknown() && stored.Actor != actor.Name {
		return closed
	}
	for _, id := range stored.TellsOf {
		warehouse, err := s.db.WarehouseByID(ctx, id)
		if err != nil {
			return err
		}
		if !actor.Reaches(warehouse.Code) {
			return closed
		}
	}
	return nil
}
