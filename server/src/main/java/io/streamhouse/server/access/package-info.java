/** Tokens, the check of each command, and the statements about who may do what. */
package io.streamhouse.server.access;
