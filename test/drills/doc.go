// Package drills holds only tests. They run the real fefo command on real
// PostgreSQL clusters, break something under load, and judge from the database
// that no sale was lost or doubled and that the books agree.
//
// With -v, they log how long each recovery took.
package drills
