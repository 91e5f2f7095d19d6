package localdb

import "syscall"

// stopWithParent has the kernel shut PostgreSQL down when fefo is killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = fastShutdown }
