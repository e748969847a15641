/** The Helm chart's pods as processes on loopback. */
package io.streamhouse.e2e.cluster;
