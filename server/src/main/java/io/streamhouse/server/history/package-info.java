/** Erases keys from a table's past. */
package io.streamhouse.server.history;
