-- Who may call. No secret is stored, only hashes.

-- One row. Every change of tokens or accounts writes a new stamp, which puts
-- the changes in line and tells each server when to read the tokens again.
CREATE TABLE access_state (
    id    integer PRIMARY KEY CHECK (id = 1),
    stamp text NOT NULL
);
INSERT INTO access_state VALUES (1, 'new');

CREATE TABLE tokens (
    id          text COLLATE "C" PRIMARY KEY,
    secret_hash bytea NOT NULL UNIQUE,
    name        text NOT NULL,
    role        text NOT NULL,
    warehouses  text[] NOT NULL, -- empty for no limit
    created_at  timestamptz NOT NULL,
    created_by  text NOT NULL,
    revoked_at  timestamptz,
    revoked_by  text
);

CREATE TABLE accounts (
    name          text COLLATE "C" PRIMARY KEY, -- in lower case
    role          text NOT NULL,
    warehouses    text[] NOT NULL,
    password_salt bytea NOT NULL,
    password_hash bytea NOT NULL, -- argon2id
    last_network  text NOT NULL DEFAULT '', -- of the latest sign-in
    created_at    timestamptz NOT NULL,
    created_by    text NOT NULL
);

CREATE TABLE sessions (
    secret_hash bytea PRIMARY KEY,
    account     text COLLATE "C" NOT NULL REFERENCES accounts ON DELETE CASCADE,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX sessions_account ON sessions (account);
