/** Reads CSV, JSON and Parquet files into tables. */
package io.streamhouse.server.load;
