/** The routes for jobs and for metrics. */
package io.streamhouse.server.routes;
