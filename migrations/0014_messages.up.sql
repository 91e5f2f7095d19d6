-- The key and parameters of a reason or a detail that the engine worded, so that the console can word it anew.
-- Null where a person wrote the text, and in earlier rows.
ALTER TABLE ledger ADD COLUMN message text;
ALTER TABLE discrepancies ADD COLUMN message text;
