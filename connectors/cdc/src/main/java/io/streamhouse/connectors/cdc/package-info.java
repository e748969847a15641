/** The kinds of source, and their URLs. */
package io.streamhouse.connectors.cdc;
