package stockfile

import "strings"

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
		bloqué, bloquée, quarantaine, en quarantaine, périmé, 冻结, 已冻结, 待验, 停售, 不合格, 锁定, 过期,
		gesperrt, quarantäne, in prüfung, abgelaufen,
		bloqueado, bloqueada, cuarentena, en cuarentena, retenido, rechazado, caducado, vencido,
		quarentena, em quarentena, retido, reprovado,
		保留, 出荷停止, 販売停止, 検査中, 隔離, 期限切れ,
		заблокирован, заблокировано, карантин, на карантине, просрочен, просрочено`)
	damagedWords = words(`damaged, endommagé, endommagée, abîmé, 破损, 损坏, beschädigt, defekt,
		dañado, dañada, averiado, danificado, avariado, 破損, 不良, 不良品, брак, поврежден, повреждено`)
)

// isSellableStatus also takes a blank or a dash. Word sets ignore signs, but "✗" and "OK?" are not good news.
func isSellableStatus(text string) bool {
	return strings.Trim(text, "-–—") == "" || sellableWords.has(text) && !strings.ContainsAny(text, "?？")
}

func freezeRow(row *Row) { row.Frozen = row.Frozen.Max(row.Quantity.Sub(row.Damaged)) }

// readStatuses keeps stock that the file does not mark as good from coming in sellable.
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
			r.warnings.Add(row, column.header,
				"stock with the status %.40q comes in frozen, and does not sell until it is unfrozen", c.text)
			result.value = freezeRow
		case damagedWords.has(c.text):
			r.warnings.Add(row, column.header,
				"stock with the status %.40q comes in as damaged, and does not sell", c.text)
			result.value = func(row *Row) { row.Damaged = row.Damaged.Max(row.Quantity.Sub(row.Frozen)) }
		case !isSellableStatus(c.text):
			r.warnings.Add(row, column.header, "the status %.40q is not known, so stock that has it comes in frozen: "+
				`if it may be sold, write "OK" instead, or unfreeze it afterwards`, c.text)
			result.value = freezeRow
		}
		return result
	}, func(row *Row, result *outcome[mark]) {
		if result.value != nil {
			result.value(row)
		}
	})
}
