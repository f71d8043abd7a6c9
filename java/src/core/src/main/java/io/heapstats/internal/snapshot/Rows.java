package io.heapstats.internal.snapshot;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.ClassList;
import io.heapstats.internal.schema.ClassRow;
import io.heapstats.internal.schema.LoaderRow;
import io.heapstats.internal.text.ClassNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A decoded {@code ClassList}. Positions in the lists are those of the flatbuffer. */
public final class Rows {
  public final ClassList source;
  public final List<HeapLoader> loaders = new ArrayList<>();
  public final List<HeapClass> classes = new ArrayList<>();

  /** The classes that have instances. */
  final List<ClassCount> counted = new ArrayList<>();

  private final Map<Integer, String> stableNames = new HashMap<>();

  public Rows(ClassList source) {
    this.source = source;
    LoaderRow loader = new LoaderRow();
    for (int i = 0; i < source.loadersLength(); i++) {
      source.loaders(loader, i);
      loaders.add(new HeapLoader(loader.id(), loader.className(), loader.name()));
    }
    ClassRow row = new ClassRow();
    for (int i = 0; i < source.classesLength(); i++) {
      source.classes(row, i);
      HeapClass info = new HeapClass(row.id(), row.name(), loaders.get(row.loader()));
      classes.add(info);
      if (row.instances() > 0) {
        counted.add(new ClassCount(info, row.instances(), row.bytes()));
      }
    }
  }

  /** Decodes a message from the native core that holds a list alone. */
  public static Rows of(byte[] message) {
    return new Rows(Messages.of(message).classList());
  }

  /** The name of the class at that position, as {@link ClassNames#stable} gives it. */
  public synchronized String stableName(int position) {
    return stableNames.computeIfAbsent(
        position, key -> ClassNames.stable(classes.get(position).displayName()));
  }

  /** Most bytes first, and then oldest first. */
  public List<LoaderCount> loaderCounts() {
    long[] instances = new long[loaders.size()];
    long[] bytes = new long[loaders.size()];
    ClassRow row = new ClassRow();
    for (int i = 0; i < classes.size(); i++) {
      source.classes(row, i);
      instances[row.loader()] += row.instances();
      bytes[row.loader()] += row.bytes();
    }
    Map<Long, HeapLoader> byId = new HashMap<>();
    loaders.forEach(info -> byId.put(info.id, info));

    List<LoaderCount> stats = new ArrayList<>();
    for (int i = 0; i < loaders.size(); i++) {
      LoaderRow loader = source.loaders(i);
      stats.add(
          new LoaderCount(
              loaders.get(i), byId.get(loader.parent()), loader, instances[i], bytes[i]));
    }
    stats.sort(Comparator.comparingLong(it -> -it.bytes));
    return Collections.unmodifiableList(stats);
  }
}
