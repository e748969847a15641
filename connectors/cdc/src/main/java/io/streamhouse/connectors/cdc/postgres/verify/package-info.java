/** Reads a Postgres table for VERIFY, by another way than the copy's. */
package io.streamhouse.connectors.cdc.postgres.verify;
