-- A product's GTINs, packs and prefixes, as allocation.Packaging has them.
ALTER TABLE products ADD COLUMN packaging jsonb NOT NULL DEFAULT '{}',
    ADD COLUMN retired boolean NOT NULL DEFAULT false, ADD COLUMN pick_tolerance_percent integer NOT NULL DEFAULT 0;
-- Citus updates a copied table only by immutable functions, which jsonb's builders are not.
UPDATE products p SET packaging = ('{"gtins": ["' || g.gtins || '"]}')::jsonb
FROM (SELECT sku, string_agg(gtin, '", "' ORDER BY gtin) gtins FROM gtins GROUP BY sku) g WHERE g.sku = p.sku;

-- Finds the product of a scan. Each row is an allocation.Code of that product's packaging.
ALTER TABLE gtins RENAME TO barcodes;
ALTER TABLE barcodes RENAME COLUMN gtin TO code;
