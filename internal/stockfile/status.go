package stockfile

var (
	sellableWords = words(`, active, ok, good, available, released, approved, unrestricted, in stock, actif, disponible, libéré, conforme, 正常, 合格, 可用, 在售`)
	recalledWords = words(`recalled, recall, rappel, rappelé, rappelée, 召回, 已召回`)
	frozenWords   = words(`frozen, blocked, hold, on hold, quarantine, quarantined, rejected, bloqué, bloquée, quarantaine, en quarantaine, 冻结, 已冻结, 待验, 停售, 不合格`)
	damagedWords  = words(`damaged, endommagé, endommagée, abîmé, 破损, 损坏`)
)

// readStatuses keeps stock that the file marks as bad from coming in sellable.
func (r *reader) readStatuses() {
	column := r.columns[FieldStatus]
	if column == nil {
		return
	}
	type mark func(*Row)
	readColumn(r, column, func(c cell, row int) (result outcome[mark]) {
		switch {
		case recalledWords.has(c.text):
			result.value = func(row *Row) { row.Recalled = true }
		case frozenWords.has(c.text):
			r.warnings.Add(row, column.header, "stock with the status %.40q comes in frozen, and does not sell until it is unfrozen", c.text)
			result.value = func(row *Row) { row.Frozen = row.Frozen.Max(row.Quantity.Sub(row.Damaged)) }
		case damagedWords.has(c.text):
			r.warnings.Add(row, column.header, "stock with the status %.40q comes in as damaged, and does not sell", c.text)
			result.value = func(row *Row) { row.Damaged = row.Damaged.Max(row.Quantity.Sub(row.Frozen)) }
		case !sellableWords.has(c.text):
			r.warnings.Add(row, column.header, "the status %.40q is not known, so stock that has it comes in sellable", c.text)
		}
		return result
	}, func(row *Row, result *outcome[mark]) {
		if result.value != nil {
			result.value(row)
		}
	})
}
