/** The change feed: a table's rows and then its changes, from the changelog while it has them, and otherwise from history. */
package io.streamhouse.server.feed;
