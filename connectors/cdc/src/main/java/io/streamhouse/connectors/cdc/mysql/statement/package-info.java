/** Finds what a logged statement does to tables. */
package io.streamhouse.connectors.cdc.mysql.statement;
