// Package allocation holds the stock rules: exact amounts, calendar dates,
// batches, orders and the first-expired, first-out planner.
//
// It is pure. It does no I/O and reads no clock; package inventory locks rows,
// hands them to these rules and stores the outcome.
package allocation
