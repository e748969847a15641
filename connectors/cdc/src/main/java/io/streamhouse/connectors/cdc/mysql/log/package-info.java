/** Decodes the binary log. */
package io.streamhouse.connectors.cdc.mysql.log;
