/** Streams and decodes pgoutput. */
package io.streamhouse.connectors.cdc.postgres.log;
