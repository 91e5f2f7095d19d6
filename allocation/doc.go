// Package allocation holds every stock rule, and the types of requests and replies.
//
// It is pure: it does no I/O and reads no clock. A rule is a function of a Stock, which is the rows that one
// transaction has in memory. See Decide.
package allocation
