// Package notices spells out the recall notices of a stored order. A sale stores only
// each notice's recall and warehouse, since a recall's lots can be far larger than the sale.
package notices

import (
	"bytes"
	"context"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/allocation"
)

const rememberedRecalls = 256

// reference cannot match inside a JSON string, where each quote is escaped.
var reference = regexp.MustCompile(`\{"recall_id":"0-(\d+)","warehouse":"(?:[^"\\]|\\.)*"\}`)

// Database is a connection, a transaction or a pool.
type Database interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Speller remembers the text of recalls, which never changes. It is safe for concurrent use.
type Speller struct{ texts *lru.Cache[int64, *text] }

// text is what a notice takes from its recall.
type text struct {
	SKU    string `json:"sku"`
	Reason string `json:"reason"`
	allocation.Selection

	members []byte // the same as JSON, after a comma
}

// NewSpeller returns one that remembers nothing yet.
func NewSpeller() *Speller {
	texts, _ := lru.New[int64, *text](rememberedRecalls) // fails only for a size below 1
	return &Speller{texts}
}

// SpellOut returns stored JSON as callers see it.
func (s *Speller) SpellOut(ctx context.Context, db Database, stored []byte) ([]byte, error) {
	if !bytes.Contains(stored, []byte(`"notices":[`)) {
		return stored, nil
	}
	var full []byte
	copied := 0
	for _, match := range reference.FindAllSubmatchIndex(stored, -1) {
		recall, _ := strconv.ParseInt(string(stored[match[2]:match[3]]), 10, 64) // the pattern has checked it
		text, err := s.textOf(ctx, db, recall)
		if err != nil {
			return nil, err
		}
		closingBrace := match[1] - 1
		full = append(append(full, stored[copied:closingBrace]...), text.members...)
		copied = closingBrace
	}
	return append(full, stored[copied:]...), nil
}

// Complete spells out the notices of an order that was read from its rows. They share their lists of lots.
func (s *Speller) Complete(ctx context.Context, db Database, notices []allocation.Notice) error {
	for i := range notices {
		n := &notices[i]
		text, err := s.textOf(ctx, db, n.RecallID.Serial)
		if err != nil {
			return err
		}
		n.SKU, n.Reason, n.Selection = text.SKU, text.Reason, text.Selection
	}
	return nil
}

func (s *Speller) textOf(ctx context.Context, db Database, recall int64) (*text, error) {
	if known, found := s.texts.Get(recall); found {
		return known, nil
	}
	read := &text{}
	if err := db.QueryRow(ctx, `SELECT document FROM recalls WHERE id = $1`, recall).Scan(read); err != nil {
		return nil, err
	}
	object, err := json.Marshal(read)
	if err != nil {
		return nil, err
	}
	read.members = append([]byte{','}, object[1:len(object)-1]...)
	s.texts.Add(recall, read)
	return read, nil
}
