-- When an admin last gave the account a new password, so that every server lets the person in.
ALTER TABLE accounts ADD COLUMN reset_at timestamptz;
