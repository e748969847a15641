/** Measures the packaged product, and checks its answers while it does. */
package io.streamhouse.benchmarks;
