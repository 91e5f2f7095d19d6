-- None of these gives a sale at a till an index entry of its own.

-- Entries lie nearly in the order of time.
CREATE INDEX ledger_time ON ledger USING brin (at timestamptz_minmax_multi_ops) WITH (autosummarize = on);
CREATE INDEX ledger_kind ON ledger (kind, id) WHERE kind NOT IN ('sale', 'hold', 'release');
CREATE INDEX ledger_late_sales ON ledger (warehouse_id, id) WHERE sold_at IS NOT NULL;
