/** Reflexes: conditions on a table's changes, with state for each key, that write a row or call a webhook. */
package io.streamhouse.server.reflexes;
