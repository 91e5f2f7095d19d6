package stockfile

import (
	"slices"
	"strings"
	"unicode"
)

// The words of the columns, other than the status, by which a file says that stock is blocked.
var (
	yesWords = words(`yes, y, true, x, oui, o, vrai, ja, j, wahr, sí, s, verdadero, sim, verdadeiro,
		是, 有, はい, あり, 有り, 対象, да, д, истина`)
	noWords = words(`no, n, false, non, faux, nein, falsch, falso, não, 否, いいえ, 対象外, нет, ложь`)

	// unitWords turn a status into the header of a quantity: "Quarantined qty".
	unitWords = words(`qty, quantity, units, stock, inventory, pcs, quantité, qté, unités, menge, bestand, anzahl,
		cantidad, cant, unidades, existencias, quantidade, qtd, qtde, estoque,
		数量, 数, 库存, 库存数量, 在庫, 在庫数, количество, кол-во, остаток`)
	// flagWords add nothing to a status in a header: "Is blocked".
	flagWords = words(`is, flag, y/n, yes/no, status, lot, batch, est, o/n, statut, j/n, kennzeichen, charge, s/n, lote,
		是否, 标志, 标记, 状态, フラグ, 区分, признак, партия`)
	// inflectedFrozen and inflectedDamaged stand beside a unit word, but seldom in a cell.
	inflectedFrozen = words(`gesperrte, gesperrter, sperr, sperre, bloqués, bloquées, blocage, bloqueados, bloqueadas,
		bloqueo, bloqueio, retenida, retida, заблокированное, заблокированный, блокировка, карантина`)
	inflectedDamaged = words(`beschädigte, beschädigter, endommagés, endommagées, dañados, dañadas, avariados,
		avariadas, danificados, danificadas, поврежденное, поврежденный, брака`)

	// clearedHeaders block the rows that say no.
	clearedHeaders = words(`sellable, saleable, released, qc released, qa released, qc passed, qc approved, vendable,
		libéré, freigegeben, verkaufsfähig, liberado, vendible, vendável, 可售, 是否可售, 是否合格, 販売可, 出荷可,
		разрешен к продаже`)
	// conditionHeaders may hold a status, but as often hold such a word as "new".
	conditionHeaders = words(`condition, item condition, stock condition, stock type, inventory type, disposition,
		quality, qc, qa, qc result, type de stock, état du stock, qualité, statut qualité,
		bestandsart, qualität, condición, tipo de stock, calidad, condição, tipo de estoque, qualidade,
		库存类型, 品质, 质检结果, 在庫区分, 品質, 品質区分, тип запаса, вид запаса, качество`)
	harmlessConditions = words(`new, like new, used, refurbished, regular, standard, own, consignment, pass,
		neuf, occasion, neu, gebraucht, nuevo, usado, novo, 全新, 新品, 中古, новый, б/у`)

	// blockStems are parts of a header that has to do with blocked stock. They are written as wordKey leaves them.
	blockStems = strings.Fields(`blocked quarant recall damag defect reject onhold unsellable unsaleable donotsell
		notforsale bloque endommag rappel sperr ruckruf beschadig defekt cuarent danad rechaz quarent danific avariad
		recolhi 冻结 隔离 召回 破损 损坏 不合格 停售 待验 隔離 破損 不良 保留 回収 出荷停止 販売停止 карантин блокир поврежд отозв брак`)

	// coldWords are also a way to keep food, which is all that they mean under one of kindHeaders.
	coldWords   = words(`frozen`)
	kindHeaders = words(`category, subcategory, product category, group, product group, department, dept, family, class,
		section, product type, item type, storage, storage type, storage condition, storage conditions, temperature,
		temp, temperature zone, temp zone, zone, area, aisle`)
	noteHeaders = words(`note, notes, comment, comments, remark, remarks, memo, reason, remarque, remarques,
		commentaire, commentaires, observation, observations, bemerkung, bemerkungen, kommentar, notiz, hinweis,
		nota, notas, comentario, comentarios, observaciones, observação, observações, obs,
		备注, 備考, メモ, примечание, комментарий`)
)

// block is the way in which stock is kept from selling.
type block uint8

const (
	notBlocked block = iota
	asFrozen
	asDamaged
	asRecalled
)

// blockNamed takes a wordKey.
func blockNamed(key string) block {
	switch {
	case recalledWords[key]:
		return asRecalled
	case frozenWords[key] || inflectedFrozen[key]:
		return asFrozen
	case damagedWords[key] || inflectedDamaged[key]:
		return asDamaged
	}
	return notBlocked
}

// blockOfHeader reads a header that is a blocking status, with at most one word of units or of a flag.
func blockOfHeader(header string) (kind block, countsUnits bool) {
	key := headerKey(header)
	switch {
	case isHeaderOf(FieldFrozen, key):
		return asFrozen, true
	case isHeaderOf(FieldDamaged, key):
		return asDamaged, true
	}
	for cut := range key {
		for _, parts := range [][2]string{{key[:cut], key[cut:]}, {key[cut:], key[:cut]}} {
			extra, kind := parts[0], blockNamed(parts[1])
			if kind != notBlocked && (extra == "" || unitWords[extra] || flagWords[extra]) {
				return kind, unitWords[extra] || unitWords.has(remark.FindString(header))
			}
		}
	}
	return notBlocked, false
}

func isHeaderOf(field Field, key string) bool {
	return slices.ContainsFunc(headerNames[field], func(tier wordSet) bool { return tier[key] })
}

func hasBlockStem(text string) bool {
	key := wordKey(text)
	return slices.ContainsFunc(blockStems, func(stem string) bool { return strings.Contains(key, stem) })
}

// hintsAtBlock takes "Hold reason" but not "Household".
func hintsAtBlock(header string) bool {
	isBlock := func(word string) bool { return blockNamed(wordKey(word)) != notBlocked }
	return hasBlockStem(header) || slices.ContainsFunc(wordsOf(header), isBlock)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// answer is what a cell says under such a header as "Quarantine".
type answer uint8

const (
	saysNo answer = iota
	saysYes
	saysOne // a yes, or one unit
	saysNumber
	saysOther
)

func answerOf(c cell) answer {
	key := wordKey(c.text)
	switch {
	case c.kind == brokenCell || c.kind == dateCell || strings.ContainsAny(c.text, "?？"):
		return saysOther
	case isSellableStatus(c.text) || noWords[key] || key != "" && (blankWords[key] || strings.Trim(key, "0") == ""):
		return saysNo
	case yesWords[key] || blockNamed(key) != notBlocked || strings.ContainsAny(c.text, "✓✔☑✅○〇"):
		return saysYes
	case c.text == "1" || c.text == "-1": // some databases write a yes as -1
		return saysOne
	case len(numberNotation.fits(c.text, decimalMarks)) > 0:
		return saysNumber
	}
	return saysOther
}
