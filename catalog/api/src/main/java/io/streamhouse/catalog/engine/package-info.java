/** What Flink and Trino ask of the catalog, and the client that they ask it with. */
package io.streamhouse.catalog.engine;
