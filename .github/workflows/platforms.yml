# Builds the release on Linux, and uses its jar on real machines of the other kinds. The JUnit module's
# tests take snapshots and graphs in their own JVM.
name: platforms

on: [push, pull_request]

permissions:
  contents: read

jobs:
  natives:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/natives heapstats-bridge natives
      - uses: actions/upload-artifact@v4
        with:
          name: natives
          path: natives

  test:
    needs: natives
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest, ubuntu-24.04-arm]
        # The second tries DIRECT on macOS too.
        engine: [auto, direct]
    runs-on: ${{ matrix.os }}
    env:
      JAVA_TOOL_OPTIONS: -Dheapstats.engine=${{ matrix.engine }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: natives
          path: build/natives
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: 9.3.1
      - run: gradle -Pnatives=all -x natives :heapstats-junit:test
