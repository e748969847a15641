/** What a process does for the servers inside it: its log, its files, warming up, and halting when one fails. */
package io.streamhouse.server.runtime;
