package io.streamhouse.server.roles;

import io.streamhouse.server.DataHome;
import io.streamhouse.server.config.Config;

/**
 * What a role starts from.
 *
 * @param home locked, with an empty {@code tmp} that this process's temporary files go to
 * @param port the first of its 20
 */
public record RoleContext(Config config, DataHome home, int port) {}
