ALTER TABLE accounts ADD COLUMN version bigint NOT NULL DEFAULT 1; -- of its role and warehouses
