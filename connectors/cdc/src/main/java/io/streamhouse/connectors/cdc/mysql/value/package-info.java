/** Maps MySQL's values, alike from the log and from a copy. */
package io.streamhouse.connectors.cdc.mysql.value;
