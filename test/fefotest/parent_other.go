//go:build !linux

package fefotest

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
