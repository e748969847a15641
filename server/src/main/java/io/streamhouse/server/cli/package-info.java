/** The command line. */
package io.streamhouse.server.cli;
