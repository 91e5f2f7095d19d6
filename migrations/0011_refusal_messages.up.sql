-- The key and parameters of a refusal's message, so that the console can word a replay. Null in earlier refusals.
ALTER TABLE operations ADD COLUMN message text;
