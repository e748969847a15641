/** What a stream is besides a table: its ids, its deduplication window, its trimming and its consumer groups. */
package io.streamhouse.server.streams;
