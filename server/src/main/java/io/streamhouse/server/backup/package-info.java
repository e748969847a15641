/** Backs up one machine's data directory and lake into a file, and restores them. */
package io.streamhouse.server.backup;
