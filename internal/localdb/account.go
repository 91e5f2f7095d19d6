package localdb

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// chooseAccount finds an unprivileged user for PostgreSQL, which refuses to run as root.
// Existing data keeps its owner.
func chooseAccount(data string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if owner, err := ownerOf(data); err == nil && owner.Uid != 0 {
		return owner, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		if uidErr == nil && gidErr == nil {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New(
		"PostgreSQL cannot run as root, and there is no user postgres or nobody; run fefo as an ordinary user")
}

func ownerOf(path string) (*syscall.Credential, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
}

// secure closes postgres/ to other users and gives it to PostgreSQL's account, with any cluster
// that root has copied into it. Nothing above postgres/ is touched.
func (c cluster) secure(home *os.File) error {
	if err := home.Chmod(0o700); err != nil || c.account == nil {
		return err
	}
	uid, gid := int(c.account.Uid), int(c.account.Gid)
	if err := home.Chown(uid, gid); err != nil {
		return err
	}
	if owner, err := ownerOf(c.data()); err != nil || owner.Uid != 0 {
		return nil // a missing cluster is made later, by the account itself
	}
	root, err := os.OpenRoot(c.home())
	if err != nil {
		return err
	}
	defer root.Close()
	top := filepath.Base(c.data())
	err = fs.WalkDir(root.FS(), top, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	// Last, so that an interrupted walk is taken up again.
	return root.Lchown(top, uid, gid)
}
