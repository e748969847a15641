/** The HTTP port, and its routes for SQL and loading. */
package io.streamhouse.server.http;
