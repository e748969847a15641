/** Reads tables' definitions from MySQL. */
package io.streamhouse.connectors.cdc.mysql.shape;
