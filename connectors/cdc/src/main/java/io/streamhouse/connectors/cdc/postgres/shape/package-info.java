/** Reads tables' definitions from Postgres, and notices when they change. */
package io.streamhouse.connectors.cdc.postgres.shape;
