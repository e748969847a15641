package io.streamhouse.catalog.service.lease;

import java.time.Duration;

/**
 * A server that may lead.
 *
 * @param port the first of its ports
 * @param term for how long after a renewal it may answer as the leader
 */
public record Candidate(String host, int port, Duration term) {}
