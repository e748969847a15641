/** Postgres as a source. */
package io.streamhouse.connectors.cdc.postgres;
