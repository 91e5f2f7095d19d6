-- Events in the order in which they were numbered, which is after they committed.
-- Append-only, one row for each transaction. Positions count events from 1 without gaps.
CREATE TABLE feed (
    position         bigint PRIMARY KEY, -- of the row's last event
    event_ids        bigint[] NOT NULL,
    event_warehouses integer[] NOT NULL
);

-- Every row of the outbox is soon deleted. Giving its pages back would lock out the sales that refill them.
ALTER TABLE outbox SET (vacuum_truncate = false);

CREATE TABLE webhooks (
    id              bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    url             text NOT NULL,
    types           text[] NOT NULL, -- empty for all
    secret          text NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    created_by      text NOT NULL,
    first_position  bigint NOT NULL, -- the feed's head when it was added
    position        bigint NOT NULL, -- it has accepted every event up to here
    lease           bigint NOT NULL DEFAULT 0, -- rises with each claim and replay, which fences off the holder before
    leased_until    timestamptz NOT NULL DEFAULT '-infinity',
    failures        integer NOT NULL DEFAULT 0, -- in a row
    last_error      text NOT NULL DEFAULT '',
    last_success_at timestamptz,
    next_attempt_at timestamptz -- null unless it is failing; infinity once it has answered 410 Gone
) WITH (fillfactor = 50);
