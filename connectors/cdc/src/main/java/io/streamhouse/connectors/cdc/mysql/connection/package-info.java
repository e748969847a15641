/** Connects to MySQL, as a client and as a replica. */
package io.streamhouse.connectors.cdc.mysql.connection;
