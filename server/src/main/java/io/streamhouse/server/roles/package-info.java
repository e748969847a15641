/** One process of a cluster: what all roles have in common, and which there are. */
package io.streamhouse.server.roles;
