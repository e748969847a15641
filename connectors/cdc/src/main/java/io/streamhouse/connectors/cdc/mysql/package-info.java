/** MySQL as a source. */
package io.streamhouse.connectors.cdc.mysql;
