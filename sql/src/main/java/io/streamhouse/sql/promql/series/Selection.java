package io.streamhouse.sql.promql.series;

import java.util.List;

/** The samples of the series that match, after one time and up to another, in milliseconds. */
public record Selection(List<LabelMatcher> matchers, long after, long upTo) {}
