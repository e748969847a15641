/** The ingest job. */
package io.streamhouse.jobs;
