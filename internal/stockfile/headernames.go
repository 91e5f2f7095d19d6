package stockfile

// headerNames is the one table of usual headers. Case, accents, spaces and
// punctuation do not matter. A field takes the column from its earliest tier.
var headerNames = map[Field][]wordSet{
	FieldSKU: {
		words(`sku, sku code, sku id, sku no, sku number, sku编码, ugs`),
		words(`product code, product id, product no, product number, item code, item id, item no, item number,
			article code, article no, article number, part no, part number, material code, material number, stock code,
			drug code, inventory code, code article, code produit, code du produit, référence article, référence produit,
			réf article, réf produit, n° article, 商品编码, 商品编号, 商品代码, 产品编码, 产品编号, 产品代码, 物料编码, 物料编号,
			物料代码, 药品编码, 药品编号, 药品代码, 存货编码, 货品编码, 货品编号, 货号, 品号, 料号, 商品編號, 貨號`),
		words(`code, 编码, 代码`),
		words(`reference, ref, plu, ndc, cip, code cip, cip13`),
		words(`barcode, ean, ean13, upc, gtin, code-barres, code barre, code ean, 条码, 条形码, 商品条码`),
		words(`item, product, article, material, produit, 商品, 产品`),
	},
	FieldName: {
		words(`name, product name, item name, article name, drug name, medicine name, material name, inventory text,
			nom, nom du produit, nom produit, désignation, désignations, désignation produit, désignation article, libellé,
			libellé article, libellé produit, designations et dosage / description produit,
			名称, 品名, 商品名称, 产品名称, 物料名称, 药品名称, 货品名称, 存货名称, 通用名, 通用名称, 商品名稱`),
		words(`description, product description, item description, material description, description produit, 描述`),
		words(`item, product, article, material, medicine, drug, produit, médicament, 商品, 产品`),
	},
	FieldLot: {
		words(`lot, lot no, lot nr, lot num, lot number, lot code, lot id, batch, batch no, batch nr, batch num, batch number,
			batch code, lot/batch, batch/lot, lot/batch no, batch/lot no, lot/batch number, batch/lot number, lot/serial number,
			stock lot label, numéro de lot, numéro lot, n° de lot, n° lot, no de lot, no lot, num lot, code lot,
			批号, 批次, 批次号, 生产批号, 产品批号, 批號`),
		words(`batch id`),
	},
	FieldExpiresOn: {
		words(`expires on, expires, expires at, expiry, expiry date, expiration, expiration date, expire date, exp, exp date,
			exp dt, date of expiry, date of expiration, use by, use by date, use before, valid until, sled, sled/bbd,
			stock lot expiration, date d'expiration, date expiration, date exp, expire le, péremption, date de péremption,
			date péremption, dlc, date limite de consommation, dlc/ddm, dlc/dluo,
			有效期至, 有效期, 效期, 有效日期, 失效日期, 失效期, 到期日, 到期日期, 到期时间, 过期日期, 过期时间, 保质期至, 有效期限`),
		words(`best before, best before date, best before end, best by, best by date, bbd, bbe, bb date, ddm, dluo,
			date de durabilité minimale, à consommer avant, 最佳食用日期`),
		words(`sell by, sell by date`),
	},
	FieldLocation: {
		words(`bin, bin location, bin no, bin code, emplacement, 货位, 库位, 储位, 仓位, 货位号, 库位编码, 貨位`),
		words(`location, location code, storage location, loc, localisation, 位置, 存放位置`),
		words(`shelf, rack, casier, étagère, 货架, 货架号`),
	},
	FieldQuantity: {
		words(`counted, counted qty, counted quantity, qty counted, quantity counted, count, physical count, physical qoh,
			physical qty, physical quantity, physical stock, actual qty, actual quantity, stock physique, quantité physique,
			quantité comptée, qté comptée, stock réel, 实盘数量, 实盘数, 盘点数量, 实际数量, 实际库存`),
		words(`quantity, qty, units, pcs, stock, stock qty, stock quantity, stock level, in stock, current stock, closing stock,
			on hand, on hand qty, on hand quantity, qty on hand, quantity on hand, stock on hand, qty in stock, quantity in stock,
			qoh, soh, ob qoh, system qty, book qty, balance, available, available qty, available quantity, qty available,
			quantity available, stock lot quantity, quantité, quantités, qté, quantité en stock, qté en stock, stock théorique,
			stock actuel, 数量, 库存, 库存数量, 库存数, 库存量, 结存数量, 现存量, 账面数量, 數量, 庫存數量`),
	},
	FieldUnitCost: {
		words(`unit cost, cost per unit, cost price, purchase price, buy price, average cost, coût unitaire, prix d'achat,
			prix achat, prix d'achat ht, prix de revient, pump, 成本价, 成本单价, 单位成本, 进价, 进货价, 采购价, 采购单价`),
		words(`cost, coût, 成本`),
		words(`unit price, inventory unit price, prix unitaire, 单价`),
	},
	FieldTotalCost: {words(`total cost, cost total, coût total, 成本金额, 总成本`)},
	FieldFrozen:    {words(`frozen quantity, frozen qty, blocked quantity, blocked qty, quantité bloquée, 冻结数量`)},
	FieldDamaged:   {words(`damaged quantity, damaged qty, quantité endommagée, 破损数量, 损坏数量`)},
	FieldStatus:    {words(`lot status, batch status, stock status, 质量状态, 库存状态`), words(`status, statut, état, 状态`)},
	FieldWarehouse: {words(`warehouse, warehouse code, entrepôt, dépôt, 仓库, 仓库编码, 倉庫`)},
}

// expiryHints are parts of a header that is not in the table but may well hold the expiry.
var expiryHints = []string{"expir", "perem", "before", "until", "useby", "shelflife", "validit", "效期", "保质", "到期", "过期"}

// exportHeaders are found together only in a batch export.
var exportHeaders = []string{"id", "sku", "expires_on", "sellable_quantity", "total_cost", "version"}
