/** Streamhouse's types and values as Flink's, and back. */
package io.streamhouse.connectors.flink.type;
