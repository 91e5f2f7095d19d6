ALTER TABLE batches DROP COLUMN recall_ids;
ALTER TABLE shelves DROP COLUMN notices;
