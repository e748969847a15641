/** What the Flink and Trino connectors call. */
package io.streamhouse.server.engine;
