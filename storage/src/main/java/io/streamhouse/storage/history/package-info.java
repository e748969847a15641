/** Reads a table's rows and past versions without an engine. */
package io.streamhouse.storage.history;
