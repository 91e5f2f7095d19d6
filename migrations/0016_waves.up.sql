-- Append-only. Which orders a picker took for one walk. The orders themselves say how far it has come.
CREATE TABLE waves (
    id           bigint NOT NULL,
    warehouse_id integer NOT NULL,
    document     jsonb NOT NULL, -- an allocation.WaveHead
    PRIMARY KEY (id, warehouse_id)
);
