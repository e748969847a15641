package io.streamhouse.sandbox;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A server's programs and the ways to get them.
 *
 * @param name what users call it, with the least version, such as "PostgreSQL 14 or newer"
 * @param programs those that must all be in one directory
 * @param versionCommand one of the programs, with the arguments that make it print its version
 * @param acceptedVersion found in that output if the version will do
 * @param directories where to look after the PATH; a path element may hold {@code *}
 * @param image a container image that has {@code sh} and the programs on its PATH, if there is one
 * @param condaPackage its conda-forge package, with a version constraint if need be, if there is one
 * @param systemPackages its packages for each package manager ({@code apt-get}, {@code dnf}, {@code apk}) that has it
 */
public record Software(
        String name,
        List<String> programs,
        List<String> versionCommand,
        Pattern acceptedVersion,
        List<String> directories,
        @Nullable String image,
        @Nullable String condaPackage,
        Map<String, List<String>> systemPackages) {}
