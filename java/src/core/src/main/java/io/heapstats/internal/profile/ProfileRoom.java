package io.heapstats.internal.profile;

/** About what profiles take of the Java heap for a moment. */
public final class ProfileRoom {
  /** A path's part of the message, its node, and the names of its last step. */
  private static final long BYTES_OF_PATH = 1024;

  /** Its figures in one more profile, and its share of the paths that only that one has. */
  private static final long BYTES_OF_FIGURES = 128;

  private ProfileRoom() {}

  /** To lay so many profiles over one another, of which the largest has so many paths. */
  public static long toCompare(int profiles, int paths) {
    return paths * (BYTES_OF_PATH + profiles * BYTES_OF_FIGURES);
  }
}
