package io.heapstats.internal.profile;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.ProfileCheck;
import io.heapstats.internal.format.SnapshotCheck;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.NativeProfile;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.schema.Engine;
import io.heapstats.internal.schema.PathRow;
import io.heapstats.internal.schema.Profile;
import io.heapstats.internal.schema.Scope;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A message with {@code profile} set, which is valid. Its paths are decoded on demand. */
public final class ProfileContent {
  /** So many take up to 4 MB of the Java heap, and leave out about a kilobyte for each path. */
  public static final int MOST_PATHS = 32_768;

  /** A change in what has no path is told if it is above these bytes, and this part of the heap. */
  private static final long FEW_BYTES = 1 << 20;

  private static final int TELLING_PART = 50;

  public final byte[] message;
  public final Profile root;

  public ProfileContent(byte[] message) {
    this.message = message;
    this.root = Messages.of(message).profile();
  }

  /** Takes a profile of this JVM now, with at most so many paths. */
  public static ProfileContent take(Wish wish, int paths) {
    return new ProfileContent(NativeProfile.take(Core.start().request(wish), paths));
  }

  /** As {@link #take}: beside a concurrent cycle where that succeeds, and otherwise in a pause. */
  public static ProfileContent takeWithLeastPause(int paths) {
    try {
      return take(Wish.MARKED, paths);
    } catch (Failure unsupportedOrGivenUp) {
      return take(Wish.DEFAULT, paths);
    }
  }

  /** Throws a {@code RuntimeException} unless {@code message} is a valid profile. */
  public static ProfileContent checked(byte[] message) {
    SnapshotCheck.require(ProfileCheck.faultIn(message) == null);
    return new ProfileContent(message);
  }

  public ScopeKind scope() {
    return ScopeKind.valueOf(Scope.name(root.scope()));
  }

  public EngineKind engine() {
    return EngineKind.valueOf(Engine.name(root.engine()));
  }

  public long takenAtMillis() {
    return root.takenAtMillis();
  }

  public long pauseNanos() {
    return root.pauseNanos();
  }

  public long totalBytes() {
    return root.totalBytes();
  }

  public long totalInstances() {
    return root.totalInstances();
  }

  /** The bytes that no path has. */
  public long unplacedBytes() {
    long placed = 0;
    PathRow row = new PathRow();
    for (int i = 0; i < root.pathsLength(); i++) {
      placed += root.paths(row, i).bytes() + row.restBytes();
    }
    return totalBytes() - placed;
  }

  /** What makes the two unlike, so that their difference may show changes that did not happen. */
  public List<String> warningsSince(ProfileContent earlier) {
    List<String> warnings = new ArrayList<>();
    Text.difference("engines", earlier.engine().name(), engine().name()).ifPresent(warnings::add);
    Text.difference("object layouts", earlier.layout(), layout()).ifPresent(warnings::add);
    doubtSince(earlier).ifPresent(warnings::add);
    return warnings;
  }

  private String layout() {
    return root.jvm().layout();
  }

  /** Says so if the two differ so much in what has no path that it would pass for a change. */
  private Optional<String> doubtSince(ProfileContent earlier) {
    long placed = earlier.unplacedBytes() - unplacedBytes();
    if (Math.abs(placed) <= Math.max(FEW_BYTES, totalBytes() / TELLING_PART)) {
      return Optional.empty();
    }
    return Optional.of(
        Text.format(
            "The %s profile has %s more whose holder is not known, so holders may only seem to have"
                + " %s that.",
            placed > 0 ? "earlier" : "later",
            Text.bytes(Math.abs(placed)),
            placed > 0 ? "gained" : "lost"));
  }
}
