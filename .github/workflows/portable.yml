# The PORTABLE engine on the systems that have no other. The JUnit module's tests take snapshots and
# graphs in their own JVM.
name: portable

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: 9.3.1
      - run: gradle :heapstats-junit:test :heapstats:jar
      - uses: actions/upload-artifact@v4
        with:
          name: heapstats-${{ matrix.os }}
          path: java/src/core/build/libs/*.jar
