package io.heapstats.internal.format;

import static io.heapstats.internal.format.SnapshotCheck.require;

import io.heapstats.internal.schema.Engine;
import io.heapstats.internal.schema.FieldRow;
import io.heapstats.internal.schema.HopRow;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.schema.KeyRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.OriginRow;
import io.heapstats.internal.schema.PathRow;
import io.heapstats.internal.schema.Profile;
import io.heapstats.internal.schema.RootKind;
import io.heapstats.internal.schema.Scope;
import io.heapstats.internal.schema.SiteRow;
import io.heapstats.internal.schema.Via;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads every field of a profile from a file once, so that no later use of it can fail. */
public final class ProfileCheck {
  private static final int MAX_PATHS = 1 << 20;
  private static final int MAX_DEPTH = 256;
  private static final int MAX_SITES = 4096;
  private static final int MAX_FRAMES = 256;

  private final Profile profile;
  private final Messages.SharedTexts texts;
  private final int classes;

  private ProfileCheck(Profile profile, byte[] message) {
    this.profile = profile;
    texts = new Messages.SharedTexts(message);
    SnapshotCheck.requireValid(profile.classList(), message.length);
    classes = profile.classList().classesLength();
  }

  /** What is wrong with {@code message}, if anything. */
  public static @Nullable String faultIn(byte[] message) {
    try {
      Message root = SnapshotCheck.rootOf(message);
      Profile profile = root.profile();
      if (profile == null) {
        return root.snapshot() == null
            ? "it holds something other than a profile"
            : "it holds a snapshot, which has no paths. Use HeapSnapshot.read";
      }
      if (profile.scope() >= Scope.names.length || profile.engine() >= Engine.names.length) {
        return "it has a scope or engine of a newer release. Upgrade HeapStats";
      }
      new ProfileCheck(profile, message).check();
      return null;
    } catch (RuntimeException outOfBoundsOrMissing) {
      return "it is corrupted, as its content is no valid profile";
    }
  }

  private void check() {
    Jvm jvm = profile.jvm();
    Stream.of(jvm.runId(), jvm.version(), jvm.collector(), jvm.layout()).forEach(texts::of);
    require(profile.takenAtMillis() >= 0 && profile.pauseNanos() >= 0);
    require(profile.hopsLength() >= 0 && profile.originsLength() >= 0);
    for (int i = 0; i < profile.hopsLength(); i++) {
      check(profile.hops(i));
    }
    for (int i = 0; i < profile.originsLength(); i++) {
      OriginRow origin = profile.origins(i);
      require(origin.root() < RootKind.names.length);
      texts.of(origin.thread() + origin.method());
    }
    checkPaths();
    require(profile.sitesLength() <= MAX_SITES);
    for (int i = 0; i < profile.sitesLength(); i++) {
      SiteRow site = profile.sites(i);
      require(isIn(site.path(), 0, profile.pathsLength()) && site.framesLength() <= MAX_FRAMES);
      require(site.bytes() >= 0 && site.samples() >= 0);
      texts.list(site.framesLength(), site::frames);
    }
  }

  private void check(HopRow hop) {
    require(isIn(hop.type(), -1, classes) && isIn(hop.mirrored(), -1, classes));
    require(hop.via() < Via.names.length && hop.loader() == -1 && hop.repeats() == 1);
    require((hop.via() == Via.FIELD) == (hop.field() != null) && !hop.isInside());
    // Each hop gets names of its own, and a small file must not decode into a huge profile.
    texts.of(hop.isInner() + nameOf(hop.type()) + nameOf(hop.mirrored()));
    check(hop.field());
    KeyRow key = hop.key();
    if (key != null) {
      require(key.type() == -1 && !key.isInside());
      check(key.field());
    }
  }

  private void check(@Nullable FieldRow field) {
    if (field != null) {
      require(isIn(field.owner(), 0, classes));
      texts.of(field.isStatic() + nameOf(field.owner()) + Objects.requireNonNull(field.name()));
    }
  }

  private String nameOf(int type) {
    return type < 0 ? "" : profile.classList().classes(type).name();
  }

  private void checkPaths() {
    require(isIn(profile.pathsLength(), 1, MAX_PATHS));
    int[] depths = new int[profile.pathsLength()];
    long instances = 0;
    long bytes = 0;
    for (int i = 0; i < depths.length; i++) {
      PathRow row = profile.paths(i);
      if (i > 0) {
        require(isIn(row.parent(), 0, i) && isIn(row.hop(), 0, profile.hopsLength()));
        require(row.parent() > 0 || isIn(row.origin(), 0, profile.originsLength()));
        require((row.parent() == 0) == (profile.hops(row.hop()).via() == Via.ROOT));
        depths[i] = depths[row.parent()] + 1;
      }
      require(depths[i] <= MAX_DEPTH);
      require((row.instances() | row.bytes() | row.restInstances() | row.restBytes()) >= 0);
      instances = Math.addExact(instances, Math.addExact(row.instances(), row.restInstances()));
      bytes = Math.addExact(bytes, Math.addExact(row.bytes(), row.restBytes()));
    }
    require(instances <= profile.totalInstances() && bytes <= profile.totalBytes());
  }

  private static boolean isIn(int number, int first, int end) {
    return number >= first && number < end;
  }
}
