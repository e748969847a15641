/** Which of the servers that share a catalog in PostgreSQL leads. */
package io.streamhouse.catalog.service.lease;
