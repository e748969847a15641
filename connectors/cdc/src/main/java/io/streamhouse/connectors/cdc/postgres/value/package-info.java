/** Maps Postgres's values, alike from the log and from a copy. */
package io.streamhouse.connectors.cdc.postgres.value;
