package io.heapstats.internal;

import io.heapstats.ClassInfo;
import io.heapstats.HeapSnapshot;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the library's other packages make results, whose constructors are not public. */
public final class Decoding {
  private static volatile @Nullable Function<byte[], HeapSnapshot> snapshots;
  private static volatile @Nullable Function<byte[], List<ClassInfo>> classLists;

  private Decoding() {}

  /** For the initializer of {@link HeapSnapshot}. */
  public static void provide(
      Function<byte[], HeapSnapshot> snapshot, Function<byte[], List<ClassInfo>> classList) {
    snapshots = snapshot;
    classLists = classList;
  }

  public static HeapSnapshot snapshot(byte[] message) {
    initialize();
    return Objects.requireNonNull(snapshots).apply(message);
  }

  public static List<ClassInfo> classList(byte[] message) {
    initialize();
    return Objects.requireNonNull(classLists).apply(message);
  }

  private static void initialize() {
    try {
      Class.forName(HeapSnapshot.class.getName());
    } catch (ClassNotFoundException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
