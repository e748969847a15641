/** Materialized views: their statements, their jobs, and how fresh they are. */
package io.streamhouse.server.views;
