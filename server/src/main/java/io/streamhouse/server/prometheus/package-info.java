/** Prometheus's HTTP API over metrics tables: queries, and remote write. */
package io.streamhouse.server.prometheus;
