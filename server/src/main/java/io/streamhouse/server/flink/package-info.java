/** Flink in other processes: its two roles, its client, and its files on S3. */
package io.streamhouse.server.flink;
