// Package simulation holds only tests. TestSimulation has concurrent clients send
// every kind of operation to two servers, while it drops servers, kills
// PostgreSQL, cuts connections and moves the date.
//
// It runs in rounds. Each has products of its own, and is judged and forgotten before the next, so
// memory does not grow. The histories of some products must be linearizable under an independent
// model, as must those of packs with serials. No two pickers may be given one order, every answer
// must be the one that the database keeps, and at the end the books must agree.
//
// FEFO_SOAK_OPERATIONS sets the length. FEFO_SEED repeats the choices of operations
// and faults; the timing between clients is the machine's, so a race may need several runs.
package simulation
