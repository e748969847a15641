/** The Postgres port. */
package io.streamhouse.server.postgres;
