// Package benchmarks holds only tests: the benchmarks behind docs/performance.md,
// and the tests that bound the database work of the hot requests.
package benchmarks
