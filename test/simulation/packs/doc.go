// Package packs holds only tests. TestBlockedStockStaysBlocked keeps the real packs of one product apart
// from the books, and has staff work on both, with ordinary mistakes. Staff obey what fefo tells them.
//
// An oracle remembers what fefo was told, and shares no rule with it. It checks that
//
//   - nothing is on sale, and no pack leaves, once fefo has been told what should block it;
//   - each customer who really got a recalled pack is in the trace, where fefo could know;
//   - a recall's totals and trace never shrink, and it accounts for every unit;
//   - the books agree.
//
// A run is sequential and has a database of its own, so its seed repeats it exactly. FEFO_PACKS_SEED
// is the first seed, FEFO_PACKS_RUNS the number of seeds, and FEFO_PACKS_STEPS the length of each run.
//
// To teach it an operation, write a method of world that calls fefo, moves the real packs and notes
// in the records what fefo was told. Then add it to the deck, and its rare outcomes to wantedCases.
package packs
