/** Runs ZooKeeper, Fluss and Flink in this process, and works around their faults. */
package io.streamhouse.server.runtime;
