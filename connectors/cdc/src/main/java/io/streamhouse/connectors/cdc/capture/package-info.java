/** Copies tables beside a running log, for any database. */
package io.streamhouse.connectors.cdc.capture;
