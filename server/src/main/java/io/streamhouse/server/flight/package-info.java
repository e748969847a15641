/** The Flight SQL port. */
package io.streamhouse.server.flight;
