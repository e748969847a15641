/** How an engine or a job writes batches of rows into a native table, each exactly once. */
package io.streamhouse.catalog.write;
