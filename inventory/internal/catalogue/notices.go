package catalogue

import (
	"bytes"
	"context"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/allocation"
)

const rememberedRecalls = 256

// reference cannot match inside a JSON string, where each quote is escaped.
var reference = regexp.MustCompile(`\{"recall_id":"0-(\d+)","warehouse":"(?:[^"\\]|\\.)*"\}`)

// noticeText is what a notice takes from its recall, and never changes. A sale stores only each notice's recall and
// warehouse, since a recall's lots can be far larger than the sale.
type noticeText struct {
	SKU    string `json:"sku"`
	Reason string `json:"reason"`
	allocation.Selection

	members []byte // the same as JSON, after a comma
}

// SpellOut returns stored JSON as callers see it.
func (c *Cache) SpellOut(ctx context.Context, db Database, stored []byte) ([]byte, error) {
	if !bytes.Contains(stored, []byte(`"notices":[`)) {
		return stored, nil
	}
	var full []byte
	copied := 0
	for _, match := range reference.FindAllSubmatchIndex(stored, -1) {
		recall, _ := strconv.ParseInt(string(stored[match[2]:match[3]]), 10, 64) // the pattern has checked it
		text, err := c.textOf(ctx, db, recall)
		if err != nil {
			return nil, err
		}
		closingBrace := match[1] - 1
		full = append(append(full, stored[copied:closingBrace]...), text.members...)
		copied = closingBrace
	}
	return append(full, stored[copied:]...), nil
}

// CompleteNotices spells out the notices of an order that was read from its rows. They share their lists of lots.
func (c *Cache) CompleteNotices(ctx context.Context, db Database, notices []allocation.Notice) error {
	for i := range notices {
		n := &notices[i]
		if n.RepackedFrom != "" {
			continue
		}
		text, err := c.textOf(ctx, db, n.RecallID.Number)
		if err != nil {
			return err
		}
		n.SKU, n.Reason, n.Selection = text.SKU, text.Reason, text.Selection
	}
	return nil
}

func (c *Cache) textOf(ctx context.Context, db Database, recall int64) (*noticeText, error) {
	if known, found := c.notices.Get(recall); found {
		return known, nil
	}
	read := &noticeText{}
	if err := db.QueryRow(ctx, `SELECT document FROM recalls WHERE id = $1`, recall).Scan(read); err != nil {
		return nil, err
	}
	object, err := json.Marshal(read)
	if err != nil {
		return nil, err
	}
	read.members = append([]byte{','}, object[1:len(object)-1]...)
	c.notices.Add(recall, read)
	return read, nil
}
