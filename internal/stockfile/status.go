package stockfile

import (
	"cmp"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

var (
	sellableWords = words(`active, ok, good, available, released, approved, unrestricted, in stock, low stock,
		sellable, saleable, on hand, passed, normal, valid,
		actif, disponible, libéré, libérée, conforme, bon, en stock, vendable,
		正常, 合格, 可用, 在售, 可售, 有效,
		aktiv, frei, freigegeben, frei verwendbar, verfügbar, auf lager, lieferbar, gut, in ordnung, i.O.,
		activo, activa, liberado, liberada, aprobado, aprobada, bueno, buen estado, apto, vigente, en existencia,
		ativo, ativa, disponível, aprovado, aprovada, bom, em estoque, em stock, válido,
		良品, 通常, 有効, 販売可, 販売可能, 販売中, 出荷可, 出荷可能, 使用可, 在庫あり,
		активен, активный, годен, годный, доступен, доступно, в наличии, в продаже, разрешен, норма`)
	recalledWords = words(`recalled, recall, rappel, rappelé, rappelée, 召回, 已召回,
		rückruf, zurückgerufen, retirado, retirada, retirado del mercado, recolhido, recolhimento,
		回収, 回収対象, 自主回収, リコール, отозван, отозвано, отозвана, отзыв`)
	frozenWords = words(`frozen, blocked, hold, on hold, qc hold, qa hold, quarantine, quarantined, rejected, expired,
		held, quality hold, in quarantine, blocked stock, quality inspection, restricted, unsellable, do not sell,
		bloqué, bloquée, quarantaine, en quarantaine, périmé, 冻结, 已冻结, 待验, 停售, 不合格, 锁定, 过期, 已过期, 隔离,
		gesperrt, quarantäne, in quarantäne, in prüfung, qualitätsprüfung, sperrbestand, abgelaufen,
		bloqueado, bloqueada, cuarentena, en cuarentena, retenido, rechazado, caducado, vencido,
		quarentena, em quarentena, retido, reprovado,
		保留, 出荷停止, 販売停止, 検査中, 隔離, 期限切れ,
		заблокирован, заблокировано, карантин, на карантине, в карантине, просрочен, просрочено`)
	damagedWords = words(`damaged, damage, defective, broken, endommagé, endommagée, abîmé, 破损, 损坏, beschädigt,
		defekt, dañado, dañada, averiado, danificado, danificada, avariado, avariada,
		 破損, 不良, 不良品, брак, поврежден, повреждено`)
)

// isSellableStatus also takes a blank or a dash. Word sets ignore signs, but "✗" and "OK?" are not good news.
func isSellableStatus(text string) bool {
	return strings.Trim(text, "-–—") == "" || sellableWords.has(text) && !strings.ContainsAny(text, "?？")
}

// blockOutcomes say how such stock comes in.
var blockOutcomes = map[block]fault.Message{
	asFrozen:   fault.Say("status.frozen"),
	asRecalled: fault.Say("status.frozen"),
	asDamaged:  fault.Say("status.damaged"),
}

// field is the one that counts such units. Recalled units that are only a part of their row are frozen.
func (b block) field() Field {
	if b == asDamaged {
		return FieldDamaged
	}
	return FieldFrozen
}

func (b block) applyTo(row *Row) {
	switch b {
	case asFrozen:
		row.block(row.Frozen.Max(row.Quantity.Sub(row.Damaged)), row.Damaged)
	case asDamaged:
		row.block(row.Frozen, row.Damaged.Max(row.Quantity.Sub(row.Frozen)))
	case asRecalled:
		row.Recalled = true
	}
}

// judgeOfCells says how a cell blocks its row.
type judgeOfCells func(cell) block

// markColumn is a column whose cells block whole rows.
type markColumn struct {
	cells *column
	judge judgeOfCells
}

// flagsOf reads a column in which anything but a no blocks the row.
func flagsOf(kind block) judgeOfCells {
	return func(c cell) block {
		if answerOf(c) == saysNo {
			return notBlocked
		}
		return cmp.Or(blockNamed(wordKey(c.text)), kind)
	}
}

// readStatuses keeps stock that the file does not mark as good from coming in sellable.
func (r *reader) readStatuses(others []markColumn) {
	if column := r.columns[FieldStatus]; column != nil {
		kind, _ := blockOfHeader(column.header)
		if kind != notBlocked || hintsAtBlock(column.header) { // only the caller's choice is headed so
			r.readMarks(markColumn{column, flagsOf(cmp.Or(kind, asFrozen))})
		} else {
			r.readStatusWords(column)
		}
	}
	for _, other := range others {
		r.readMarks(other)
	}
}

func (r *reader) readStatusWords(column *column) {
	isCondition, isCleared := conditionHeaders[headerKey(column.header)], clearedHeaders[headerKey(column.header)]
	readColumn(r, column, func(c cell, row int) outcome[block] {
		kind := blockNamed(wordKey(c.text))
		switch {
		case kind != notBlocked:
			r.warnOfBlock(finding{row, c}, column.header, kind)
		case isSellableStatus(c.text), isCondition && harmlessConditions.has(c.text), isCleared && yesWords.has(c.text):
		default:
			r.warnings.Note(row, column.header, "status.unknown", quoteValue(c.text))
			kind = asFrozen
		}
		return outcome[block]{value: kind}
	}, applyBlock)
}

func (r *reader) readMarks(marks markColumn) {
	readColumn(r, marks.cells, func(c cell, row int) outcome[block] {
		kind := marks.judge(c)
		r.warnOfBlock(finding{row, c}, marks.cells.header, kind)
		return outcome[block]{value: kind}
	}, applyBlock)
}

func applyBlock(row *Row, result outcome[block]) { result.value.applyTo(row) }

// warnOfBlock leaves recalled rows to the import, which knows whether a recall covers them.
func (r *reader) warnOfBlock(first finding, header string, kind block) {
	if kind == asFrozen || kind == asDamaged {
		r.warnings.Note(first.row, header, "status.blocks",
			quoteValue(first.cell.text), quoteName("header", header), fault.Nested("outcome", blockOutcomes[kind]))
	}
}
