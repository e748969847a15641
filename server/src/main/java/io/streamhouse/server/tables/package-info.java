/** Writes native tables and streams. */
package io.streamhouse.server.tables;
