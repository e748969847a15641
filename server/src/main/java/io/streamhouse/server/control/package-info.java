/** Makes Flink run what the catalog says should run, and carries out statements on sources. */
package io.streamhouse.server.control;
