/** Streamhouse and its baselines side by side, on the same data. */
package io.streamhouse.benchmarks.peers;
