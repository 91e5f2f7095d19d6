-- A token or an account has one role or more.
ALTER TABLE tokens RENAME role TO roles;
ALTER TABLE tokens ALTER roles TYPE text[] USING ARRAY[roles];
ALTER TABLE accounts RENAME role TO roles;
ALTER TABLE accounts ALTER roles TYPE text[] USING ARRAY[roles];
