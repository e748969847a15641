/** The Trino connector: an adapter from Trino's SPI to the catalog's scan plans. */
package io.streamhouse.connectors.trino;
