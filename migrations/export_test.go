package migrations

var ShardedTables = shardedTables
