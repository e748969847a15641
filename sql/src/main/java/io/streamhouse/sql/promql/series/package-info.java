/** What PromQL works on: labels, matchers, samples and series, and the limit on how many a query holds. */
package io.streamhouse.sql.promql.series;
