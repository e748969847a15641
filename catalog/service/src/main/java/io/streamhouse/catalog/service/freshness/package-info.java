/** Measures each tier's lag against its SLA. */
package io.streamhouse.catalog.service.freshness;
