/** Streamhouse's schemas and tables as a Flink catalog. */
package io.streamhouse.connectors.flink.catalog;
