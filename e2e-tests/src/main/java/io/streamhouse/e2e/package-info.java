/** Runs the packaged product and its clients, for tests and benchmarks. */
package io.streamhouse.e2e;
