/** Runs Flink and its SQL gateway in this process, and works around their faults. */
package io.streamhouse.server.runtime.flink;
