-- An era is a stretch in which the database cannot have lost changes. It is known by its first id.
ALTER TABLE catalogue
    ADD COLUMN era      bigint NOT NULL DEFAULT 0,
    ADD COLUMN era_mark text NOT NULL DEFAULT ''; -- which run of PostgreSQL, on which files, the era is of

-- The sequence numbers of an era's events count on from its first id. Before the first era they are the positions.
CREATE TABLE eras (
    after_position bigint PRIMARY KEY, -- the feed's head when it began
    first_id       bigint NOT NULL
);

-- For a reply with shortages, the warehouses whose stock they count; otherwise null.
ALTER TABLE operations ADD COLUMN counted_in integer[];
