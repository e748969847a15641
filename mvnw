#!/bin/sh
# Runs Maven: the one on the PATH, else one fetched once into the user's cache. MVNW_REPOURL names a Maven repository to fetch it from.
set -eu

version=3.9.16
sha512=831a8591fe20c8243b1dbe7d71e3244f31d1665b0804b2e825e38cbbe5ce0cafb8338851f90780735568773e0a6cd07bbec107cda0b896b008b861075358b6f6

javac=${JAVA_HOME:+$JAVA_HOME/bin/}javac
release=$("$javac" -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p')
if [ "${release:-0}" -lt 17 ]; then
  echo "Error: building needs a JDK 17 or newer, and $javac is missing or older. Install one, or set JAVA_HOME to where it is." >&2
  exit 1
fi

if command -v mvn >/dev/null; then
  exec mvn "$@"
fi

cache=${XDG_CACHE_HOME:-$HOME/.cache}/streamhouse
maven=$cache/apache-maven-$version
if [ ! -d "$maven" ]; then
  echo "Fetching Maven $version into $cache" >&2
  from=https://archive.apache.org/dist/maven/maven-3/$version/binaries
  [ -z "${MVNW_REPOURL:-}" ] || from=$MVNW_REPOURL/org/apache/maven/apache-maven/$version
  mkdir -p "$cache"
  unpacked=$(mktemp -d "$cache/maven.XXXXXX")
  trap 'rm -rf "$unpacked"' EXIT
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" "$(dirname "$0")/.mvn/Download.java" \
    "$from/apache-maven-$version-bin.tar.gz" "$sha512" "$unpacked/maven.tar.gz"
  tar -xzf "$unpacked/maven.tar.gz" -C "$unpacked"
  [ -d "$maven" ] || mv "$unpacked/apache-maven-$version" "$maven"
  rm -rf "$unpacked"
fi
exec "$maven/bin/mvn" "$@"
