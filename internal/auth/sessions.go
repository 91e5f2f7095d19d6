package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/fault"
)

// SessionLifetime covers a long shift.
const SessionLifetime = 14 * time.Hour

var (
	errWrongPassword = fault.Unauthenticated.Because("access.wrong_password")
	errNoSession     = fault.Unauthenticated.Because("access.no_session")
)

// Session is a person's sign-in. Its secret goes into a cookie.
type Session struct {
	Secret    string
	ExpiresAt time.Time
}

// Credentials are what a person typed, and from where.
type Credentials struct {
	Name       string
	Password   string
	RemoteAddr string // as in http.Request
}

// SignIn starts a session.
func (s *Service) SignIn(ctx context.Context, typed Credentials) (Session, error) {
	name, stored, err := s.verify(ctx, typed)
	if err != nil {
		return Session{}, err
	}
	now := time.Now()
	session := Session{Secret: rand.Text(), ExpiresAt: now.Add(SessionLifetime)}
	err = database.Change(ctx, s.db.Pool, func(tx pgx.Tx) error {
		// The row lock keeps a password change from slipping between the check and the session.
		done, err := tx.Exec(ctx, `UPDATE accounts SET last_network = $2 WHERE name = $1 AND password_hash = $3`,
			name, budget.NetworkOf(typed.RemoteAddr), stored.hash)
		if err != nil {
			return err
		}
		if done.RowsAffected() == 0 {
			return errWrongPassword
		}
		if _, err := tx.Exec(ctx, `DELETE FROM sessions WHERE account = $1 AND expires_at < $2`, name,
			now); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO sessions (secret_hash, account, expires_at) VALUES ($1, $2, $3)`,
			digestColumn(session.Secret), name, session.ExpiresAt)
		return err
	})
	if err != nil {
		return Session{}, err
	}
	return session, nil
}

// verify treats an unknown name like a wrong password, in its answer, its time and its throttling.
func (s *Service) verify(ctx context.Context, typed Credentials) (name string, stored password, err error) {
	name, err = accountName(typed.Name)
	if err != nil || CheckPassword(typed.Password) != nil {
		return name, stored, errWrongPassword
	}
	known, err := s.lookUp(ctx, name)
	if err != nil {
		return name, stored, err
	}
	counters := known.countersFor(budget.NetworkOf(typed.RemoteAddr))
	if err := s.throttle.charge(time.Now(), counters...); err != nil {
		return name, stored, err
	}
	right, err := s.hasher.matches(ctx, typed.Password, known.password)
	if err == nil && !right {
		return name, stored, errWrongPassword
	}
	s.throttle.refund(counters...)
	return name, known.password, err
}

// signInRecord is what a sign-in is checked against. For an unknown name it has only that.
type signInRecord struct {
	name        string
	password    password
	lastNetwork string
	justReset   bool // by an admin, within ThrottleWindow
}

func (s *Service) lookUp(ctx context.Context, name string) (signInRecord, error) {
	record := signInRecord{name: name}
	release, err := s.throttle.lookUps.Take(ctx, 1)
	if err != nil {
		return record, err
	}
	defer release()
	err = s.db.QueryRow(ctx, `SELECT password_salt, password_hash, last_network,
			coalesce(reset_at > now() - make_interval(secs => $2), false)
		FROM accounts WHERE name = $1`, name, ThrottleWindow.Seconds()).
		Scan(&record.password.salt, &record.password.hash, &record.lastNetwork, &record.justReset)
	if errors.Is(err, pgx.ErrNoRows) {
		return record, nil
	}
	return record, err
}

// countersFor lists what an attempt from the network counts against.
func (r signInRecord) countersFor(network string) []counter {
	// Each new password has a new salt, and so starts from nothing on every server.
	account := r.name + "\x00" + string(r.password.salt)
	counters := []counter{{account: account, network: network}}
	// A lock on the whole address that is older than the reset ends within the window.
	if !r.justReset {
		counters = append(counters, counter{network: network})
	}
	// Strangers elsewhere cannot lock the owner out of the place where they last signed in.
	if network != r.lastNetwork {
		counters = append(counters, counter{account: account})
	}
	return counters
}

// Resume returns the person whose session has that secret, with the roles that they have now.
func (s *Service) Resume(ctx context.Context, secret string) (access.Actor, error) {
	release, err := s.throttle.lookUps.Take(ctx, 1)
	if err != nil {
		return access.Actor{}, err
	}
	defer release()
	rows, _ := s.db.Query(ctx, `SELECT `+accountColumns+
		` FROM sessions JOIN accounts ON name = account WHERE secret_hash = $1 AND expires_at > now()`,
		digestColumn(secret))
	account, err := oneAccount(rows, errNoSession)
	return account.actor(account.Name), err
}

// SignOut ends one session.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	return database.Change(ctx, s.db.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM sessions WHERE secret_hash = $1`, digestColumn(secret))
		return err
	})
}

// ChangePassword is for a person who knows their present password. It ends all their sessions.
func (s *Service) ChangePassword(ctx context.Context, present Credentials, newPassword string) error {
	if err := checkPasswordIn("new_password", newPassword); err != nil {
		return err
	}
	name, _, err := s.verify(ctx, present)
	if err != nil {
		return err
	}
	secret, err := s.hasher.protect(ctx, newPassword)
	if err != nil {
		return err
	}
	return s.change(ctx, func(tx pgx.Tx) error { return setPassword(ctx, tx, name, secret) })
}
