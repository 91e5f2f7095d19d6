package stockfile

// headerNames is the one table of usual headers. Case, accents, spaces and
// punctuation do not matter. A field takes the column from its earliest tier.
// The languages are English, French, Chinese, German, Spanish, Portuguese, Japanese and Russian.
var headerNames = map[Field][]wordSet{
	FieldSKU: {
		words(`sku, sku code, sku id, sku no, sku number, sku编码, ugs`),
		words(`product code, product id, product no, product number, item code, item id, item no, item number,
			article code, article no, article number, part no, part number, material code, material number, stock code,
			drug code, inventory code, code article, code produit, code du produit, référence article,
			référence produit,
			réf article, réf produit, n° article, 商品编码, 商品编号, 商品代码, 产品编码, 产品编号, 产品代码, 物料编码, 物料编号,
			物料代码, 药品编码, 药品编号, 药品代码, 存货编码, 货品编码, 货品编号, 货号, 品号, 料号, 商品編號, 貨號,
			artikelnummer, artikelnr, art-nr, artikelcode, materialnummer, materialnr, produktnummer,
			produktcode,
			código de producto, código del producto, código producto, cód producto, código de artículo,
			código del artículo, código artículo, cód artículo, clave del producto,
			código do produto, código de produto, código produto, cód produto, código do item, código do artigo,
			código artigo, cód item,
			商品コード, 商品番号, 商品cd, 品番, 品目コード, 製品コード, 薬品コード,
			артикул, артикул товара, код товара, код номенклатуры, номенклатурный номер`),
		words(`code, 编码, 代码, código, cód, clave, コード, код`),
		words(`reference, ref, plu, ndc, cip, code cip, cip13, referenz, pzn, referencia, código nacional, 型番`),
		barcodeHeaders,
		words(`item, product, article, material, produit, 商品, 产品,
			artikel, produkt, ware, producto, artículo, produto, artigo, 品目, товар, номенклатура`),
	},
	FieldName: {
		words(`name, product name, item name, article name, drug name, medicine name, material name, inventory text,
			nom, nom du produit, nom produit, désignation, désignations, désignation produit,
			désignation article, libellé,
			libellé article, libellé produit, designations et dosage / description produit,
			名称, 品名, 商品名称, 产品名称, 物料名称, 药品名称, 货品名称, 存货名称, 通用名, 通用名称, 商品名稱,
			bezeichnung, artikelbezeichnung, artikelname, produktname, produktbezeichnung, materialkurztext,
			nombre del producto, nombre de producto, nombre producto, nombre del artículo, nome,
			nome do produto, designação,
			商品名, 製品名, 品目名, 薬品名, 医薬品名, наименование, наименование товара, название,
			название товара`),
		words(`description, product description, item description, material description, description produit, 描述,
			beschreibung, descripción, descripción del producto, descrição, descrição do produto, описание`),
		words(`item, product, article, material, medicine, drug, produit, médicament, 商品, 产品,
			artikel, produkt, ware, producto, artículo, medicamento, produto, artigo, 品目, товар, номенклатура`),
		words(`nombre`), // a name in Spanish, but a count in French
	},
	FieldLot: {
		words(`lot, lot no, lot nr, lot num, lot number, lot code, lot id, batch, batch no, batch nr, batch num, ` +
			`batch number,
			batch code, lot/batch, batch/lot, lot/batch no, batch/lot no, lot/batch number, batch/lot number,
			lot/serial number,
			stock lot label, numéro de lot, numéro lot, n° de lot, n° lot, no de lot, no lot, num lot, code lot,
			批号, 批次, 批次号, 生产批号, 产品批号, 批號,
			chargennummer, chargennr, charge nr, ch-b, losnummer, los-nr, lotnummer,
			lote, número de lote, número do lote, nº de lote, nº do lote, nº lote, nro lote, núm lote,
			código de lote,
			ロット, ロット番号, ロットno, 製造番号, 製造ロット, серия, номер серии, серия товара`),
		words(`batch id`),
		words(`charge, партия, номер партии, лот`), // these have other meanings too
	},
	FieldExpiresOn: {
		words(`expires on, expires, expires at, expiry, expiry date, expiration, expiration date, expire date, exp, ` +
			`exp date,
			exp dt, date of expiry, date of expiration, use by, use by date, use before, valid until, sled, sled/bbd,
			stock lot expiration, date d'expiration, date expiration, date exp, expire le, péremption,
			date de péremption,
			date péremption, dlc, date limite de consommation, dlc/ddm, dlc/dluo,
			有效期至, 有效期, 效期, 有效日期, 失效日期, 失效期, 到期日, 到期日期, 到期时间, 过期日期, 过期时间, 保质期至, 有效期限,
			verfallsdatum, verfalldatum, verfall, ablaufdatum, verbrauchsdatum, verwendbar bis,
			zu verbrauchen bis, gültig bis, verfallsdatum/mhd,
			caducidad, fecha de caducidad, fecha caducidad, f caducidad, vencimiento, fecha de vencimiento,
			fecha vencimiento, f vencimiento, vence, fecha de expiración,
			validade, data de validade, data validade, dt validade, prazo de validade, vencimento,
			data de vencimento, data vencimento, válido até,
			消費期限, 使用期限, 有効期限,
			срок годности, срок годности до, годен до, дата окончания срока годности, окончание срока годности`),
		words(`best before, best before date, best before end, best by, best by date, bbd, bbe, bb date, ddm, dluo,
			date de durabilité minimale, à consommer avant, 最佳食用日期,
			mhd, mindesthaltbarkeitsdatum, mindesthaltbarkeit, mindestens haltbar bis, haltbar bis,
			haltbarkeitsdatum,
			consumo preferente, fecha de consumo preferente, consumir de preferência antes de, 賞味期限`),
		words(`sell by, sell by date, 販売期限, срок реализации`),
	},
	FieldLocation: {
		words(`bin, bin location, bin no, bin code, emplacement, 货位, 库位, 储位, 仓位, 货位号, 库位编码, 貨位,
			lagerplatz, lagerfach, stellplatz, 棚番, 棚番号, ячейка`),
		words(`location, location code, storage location, loc, localisation, 位置, 存放位置,
			lagerort, ubicación, localização, ロケーション, 保管場所, место хранения`),
		words(`shelf, rack, casier, étagère, 货架, 货架号, regal, estante, prateleira, 棚, стеллаж, полка`),
		words(`where, place, slot, bin number, bin id, bin name, location id, location name, location no,
			stock location, warehouse location, pick location, pick face, storage bin, storage place, stored at,
			shelf no, shelf number, shelf location, rack no, rack number, slot no,
			où, lieu de stockage, code emplacement, alvéole,
			货位编码, 货位编号, 库位号, 存放地点, 货架位置, wo, platz, fach, regalplatz, regalfach, standort,
			dónde, lugar, hueco, estantería, anaquel, casillero, código de ubicación, onde, local de armazenamento,
			local de estoque, endereço de estoque,
			場所, 置場, 置き場, 保管位置, 棚位置, ラック, ロケ, ロケーションコード, где, место, адрес хранения, расположение,
			местоположение`),
		words(`aisle, aisle no, bay, allée, travée, 通道, 巷道, gang, pasillo, corredor, 通路, ряд, проход`),
		lineNumberHeaders,
	},
	FieldQuantity: {
		words(`counted, counted qty, counted quantity, qty counted, quantity counted, count, physical count, ` +
			`physical qoh,
			physical qty, physical quantity, physical stock, actual qty, actual quantity, stock physique,
			quantité physique,
			quantité comptée, qté comptée, stock réel, 实盘数量, 实盘数, 盘点数量, 实际数量, 实际库存,
			gezählt, gezählte menge, zählmenge, istbestand, istmenge, inventurmenge,
			cantidad contada, conteo, recuento, conteo físico, stock físico, existencia física,
			quantidade contada, qtd contada, contagem, estoque físico,
			実棚数, 実棚数量, 実在庫数, 棚卸数, 棚卸数量,
			факт, фактическое количество, количество факт, кол-во факт, фактический остаток,
			фактическое наличие`),
		words(`quantity, qty, units, pcs, stock, stock qty, stock quantity, stock level, in stock, current stock, ` +
			`closing stock,
			on hand, on hand qty, on hand quantity, qty on hand, quantity on hand, stock on hand, qty in stock,
			quantity in stock,
			qoh, soh, ob qoh, system qty, book qty, balance, available, available qty, available quantity,
			qty available,
			quantity available, stock lot quantity, quantité, quantités, qté, quantité en stock, qté en stock,
			stock théorique,
			stock actuel, 数量, 库存, 库存数量, 库存数, 库存量, 结存数量, 现存量, 账面数量, 數量, 庫存數量,
			menge, bestand, lagerbestand, bestandsmenge, sollbestand, buchbestand, stückzahl,
			cantidad, cant, existencia, existencias, cantidad en stock, stock actual, quantidade, qtd, qtde,
			estoque, estoque atual, saldo em estoque, quantidade em estoque,
			在庫, 在庫数, 在庫数量, 現在庫, 現在庫数, 帳簿在庫数,
			количество, кол-во, остаток, конечный остаток, остаток на складе`),
		words(`anzahl, stück, unidades, saldo, 個数`), // beside a plainer header, these count something else
	},
	FieldUnitCost: {
		words(`unit cost, cost per unit, cost price, purchase price, buy price, average cost, coût unitaire, prix ` +
			`d'achat,
			prix achat, prix d'achat ht, prix de revient, pump, 成本价, 成本单价, 单位成本, 进价, 进货价, 采购价, 采购单价,
			einkaufspreis, ek, ek-preis, einstandspreis, stückkosten,
			costo unitario, coste unitario, precio de compra, precio de coste, precio de costo, costo promedio,
			custo unitário, preço de custo, preço de compra, custo médio,
			仕入単価, 仕入価格, 原単価, 原価単価,
			закупочная цена, цена закупки, себестоимость единицы`),
		words(`cost, coût, 成本, costo, coste, custo, 原価`),
		words(`unit price, inventory unit price, prix unitaire, 单价,
			einzelpreis, stückpreis, precio unitario, preço unitário, valor unitário, 単価, цена за единицу`),
	},
	FieldTotalCost: {
		words(`total cost, cost total, coût total, 成本金额, 总成本,
			gesamtkosten, costo total, coste total, custo total, 原価金額, общая себестоимость`),
	},
	FieldFrozen: {
		words(`frozen quantity, frozen qty, blocked quantity, blocked qty, quantité bloquée, 冻结数量,
			gesperrte menge, sperrbestand, cantidad bloqueada, quantidade bloqueada, 保留数, 保留数量,
			заблокированное количество`),
	},
	FieldDamaged: {
		words(`damaged quantity, damaged qty, quantité endommagée, 破损数量, 损坏数量,
			beschädigte menge, cantidad dañada, quantidade avariada, 破損数, 破損数量, количество брака`),
	},
	// One tier: any of these may block a row, so none is passed over without a question.
	FieldStatus: {
		words(`status, lot status, batch status, stock status, inventory status, quality status, qc status, qa status,
			statut, statut du lot, état, 状态, 质量状态, 库存状态,
			chargenstatus, bestandsstatus, qualitätsstatus, zustand, estado, estatus, estado del lote, situación,
			situação, status do lote, 状態, ステータス, 在庫状態, 品質状態, статус, статус партии, состояние`),
	},
	FieldWarehouse: {
		words(`warehouse, warehouse code, entrepôt, dépôt, 仓库, 仓库编码, 倉庫,
			lager, lagernummer, almacén, bodega, armazém, depósito, 倉庫コード, склад`),
	},
	FieldBarcode: {
		barcodeHeaders,
		words(`barcodes, gtins, gtin13, gtin14, ean8, upc-a, upc code, ean/upc, upc/ean, ean/gtin, gtin/ean, barcode no,
			barcode number, ean number, product barcode, item barcode, unit barcode, code à barres, codes-barres,
			gencod, 国际条码, 国条, 药品条码, 产品条码, 商品条形码, 條碼, ean-nummer, código ean, cód barras, código barras, jan13, шк`),
		words(`cip13`),
	},
	FieldUnit: {
		words(`unit, uom, unit of measure, stock unit, unité, unité de mesure, unité de stock, 单位, 计量单位, 库存单位, 單位,
			einheit, mengeneinheit, me, unidad, unidad de medida, unidade, unidade de medida, 単位,
			ед. изм., единица, единица измерения`),
		words(`base unit, base uom, 基本单位, 最小单位, basiseinheit`),
	},
	FieldPack: {
		words(`pack, pack name, pack type, conditionnement, 包装, 包装单位, 包裝, gebinde, envase, embalagem, 荷姿, упаковка`),
	},
	FieldPacks:    {words(`packs, conditionnements, 包装列表`)},
	FieldPrefixes: {words(`prefixes, label prefixes, préfixes, 条码前缀`)},
	FieldQuantityDecimals: {
		words(`quantity decimals, decimals, decimal places, décimales, 小数位, 小数位数, nachkommastellen, decimales,
			casas decimais, 小数桁数, знаков после запятой`),
	},
	FieldStopSaleDays:  {words(`stop sale days, stop sale, jours de retrait, 停售天数, 临期停售天数`)},
	FieldPickTolerance: {words(`pick tolerance percent, pick tolerance, picking tolerance, 拣货允差`)},
	FieldRetired: {
		words(`retired, discontinued, delisted, inactive, arrêté, 停用, 已停用, 是否停用, ausgelistet, descatalogado,
			descontinuado, 廃番, снят с продажи`),
	},
}

// barcodeHeaders serve for the SKU too, ahead of a column that may hold names.
var barcodeHeaders = words(`barcode, ean, ean13, upc, gtin, code-barres, code barre, code ean, 条码, 条形码, 商品条码,
	strichcode, ean-code, código de barras, jan code, janコード, バーコード, штрихкод`)

// expiryHints are parts of a header that is not in the table but may well hold the expiry. They are written as
// wordKey leaves them.
var expiryHints = []string{
	"expir", "perem", "before", "until", "useby", "shelflife", "validit", "效期", "保质", "到期", "过期",
	"verfall", "haltbar", "mhd", "caduc", "vencim", "validade", "期限", "годн", "годен",
}

// exportHeaders are found together only in a batch export.
var exportHeaders = []string{"id", "sku", "expires_on", "sellable_quantity", "total_cost", "version"}
