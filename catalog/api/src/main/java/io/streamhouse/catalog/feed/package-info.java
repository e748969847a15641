/** A table's rows and then its changes, for whatever follows a table, and the client that reads them. */
package io.streamhouse.catalog.feed;
