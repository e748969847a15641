package io.streamhouse.server.roles;

import io.streamhouse.server.DataHome;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Ports;

/**
 * What a role starts from.
 *
 * @param home locked, with an empty {@code tmp} that this process's temporary files go to
 */
public record RoleContext(Config config, DataHome home, Ports ports) {}
