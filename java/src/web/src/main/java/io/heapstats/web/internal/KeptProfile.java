package io.heapstats.web.internal;

import io.heapstats.HeapProfile;
import io.heapstats.Results;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.live.AskedProfile;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.profile.ProfileRoom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A profile that is decoded on demand. */
final class KeptProfile {
  private static final int MONITORS_PATHS = ProfileHistory.PATHS;

  /** When it was taken, in milliseconds since 1970. */
  final long id;

  final long totalBytes;

  /**
   * The most paths that it has. It is 0 for one of a recording, which is on no application's heap.
   */
  private final int livePaths;

  private final Supplier<@Nullable ProfileContent> content;

  private KeptProfile(
      long id, long totalBytes, int livePaths, Supplier<@Nullable ProfileContent> content) {
    this.id = id;
    this.totalBytes = totalBytes;
    this.livePaths = livePaths;
    this.content = content;
  }

  static KeptProfile of(ProfileHistory.Entry entry) {
    return new KeptProfile(entry.takenAtMillis, entry.totalBytes, MONITORS_PATHS, entry::profile);
  }

  static KeptProfile of(AskedProfile asked) {
    return new KeptProfile(
        asked.takenAtMillis, asked.totalBytes, AskedProfile.PATHS, asked::content);
  }

  /** One that is on no application's heap. */
  static KeptProfile of(long id, HeapProfile profile) {
    return new KeptProfile(id, profile.totalBytes(), 0, () -> Results.contentOf(profile));
  }

  /** None of them stays decoded. */
  static List<KeptProfile> of(List<HeapProfile> recorded) {
    return Messages.list(
        recorded.size(),
        i -> {
          HeapProfile once = recorded.get(i);
          return new KeptProfile(
              once.takenAt().toEpochMilli(),
              once.totalBytes(),
              0,
              () -> Results.contentOf(recorded.get(i)));
        });
  }

  /** Check the room first, as {@link #held} does. */
  ProfileContent content() {
    ProfileContent found = content.get();
    if (found == null) {
      throw gone();
    }
    return found;
  }

  /** False for one of the monitor's and one that was asked for. */
  boolean isAsFineAs(KeptProfile other) {
    return livePaths == other.livePaths;
  }

  static Refusal gone() {
    return new Refusal(404, "That profile is not in the history, which thins with age.");
  }

  /**
   * Copies of those that are still there, which last while an answer is made: a busy monitor thins
   * its history meanwhile. It throws if the heap has no room to compare them.
   */
  static List<KeptProfile> held(List<KeptProfile> profiles) {
    requireRoom(profiles);
    List<KeptProfile> held = new ArrayList<>();
    for (KeptProfile it : profiles) {
      ProfileContent copy = it.livePaths == 0 ? null : it.content.get();
      if (it.livePaths == 0) {
        held.add(it);
      } else if (copy != null) {
        held.add(new KeptProfile(it.id, it.totalBytes, it.livePaths, () -> copy));
      }
    }
    return held;
  }

  /** Lays them over one another, oldest first. It throws if the heap has no room for that. */
  static Attribution compare(List<KeptProfile> profiles) {
    requireRoom(profiles);
    return Attribution.of(Messages.view(profiles, KeptProfile::content));
  }

  private static void requireRoom(List<KeptProfile> profiles) {
    int paths = profiles.stream().mapToInt(it -> it.livePaths).max().orElse(0);
    if (paths > 0) {
      HeapRoom.require(ProfileRoom.toCompare(profiles.size(), paths));
    }
  }
}
