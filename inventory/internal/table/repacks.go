package table

// RepacksOfSQL selects the documents of the repacks that used up some of a SKU.
const RepacksOfSQL = `SELECT document FROM repacks WHERE input_skus @> ARRAY[$1::text]`
