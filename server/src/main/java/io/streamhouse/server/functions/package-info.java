/** The registry of users' functions, for a workspace or for all. */
package io.streamhouse.server.functions;
