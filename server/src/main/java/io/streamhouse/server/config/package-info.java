/** The configuration's keys, and how they are read. */
package io.streamhouse.server.config;
