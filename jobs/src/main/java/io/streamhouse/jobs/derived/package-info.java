/** What the jobs of derived streams and streaming tables add to Flink SQL: absence, and when rows are written. */
package io.streamhouse.jobs.derived;
