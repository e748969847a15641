/** Connects to Postgres, and explains its errors. */
package io.streamhouse.connectors.cdc.postgres.connection;
