//go:build !linux

package localdb

import "syscall"

// stopWithParent can do nothing here: a killed fefo leaves PostgreSQL running until the next start.
func stopWithParent(*syscall.SysProcAttr) {}
