/** Serves the web console's files, and signs a browser in. Its data comes through the routes that every client uses. */
package io.streamhouse.server.console;
