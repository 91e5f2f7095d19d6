package fefotest

import "syscall"

// diesWithParent leaves no server behind a test binary that was killed or timed out.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
