/** Reads the lake's Parquet files through Flink's file systems, with no Hadoop and no native code. */
package io.streamhouse.connectors.flink.parquet;
