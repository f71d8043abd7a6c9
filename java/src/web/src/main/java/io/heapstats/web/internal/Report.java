package io.heapstats.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.ClassStats;
import io.heapstats.HeapSnapshot;
import io.heapstats.ReferenceStats;
import io.heapstats.internal.failure.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;

/** The page as one file: it brings the answers that it would ask a server for. */
final class Report {
  /** Each two of these can be compared. */
  private static final int SNAPSHOTS = 8;

  /** Likewise. */
  private static final int PROFILES = 5;

  /** Of the latest snapshot, those that have references and paths. */
  private static final int CLASSES = 100;

  private static final int ROWS = 500;

  private final OutputStream out;

  private Report(OutputStream out) {
    this.out = out;
  }

  /** The answers are lines of a route, a space and its JSON, gzipped. */
  static String of(Answers answers) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      synchronized (answers) {
        new Report(out).addAll(answers);
      }
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return Page.html(Base64.getEncoder().encodeToString(packed.toByteArray()));
  }

  private void addAll(Answers answers) throws IOException {
    add("status", answers::status);
    add("history", answers::history);
    add("growth", answers::growth);
    add("alerts", answers::alerts);
    add("unloaded", answers::unloaded);
    add("suspects", answers::suspects);
    try {
      addProfiles(answers);
    } catch (Failure noRoomOnTheHeap) {
      // They need more room than all else, and the page says that the report lacks them.
    }
    List<Moment> moments = Moment.spread(answers.source.moments(), SNAPSHOTS);
    for (Moment to : moments) {
      add("snapshot?id=" + to.id, () -> answers.snapshot(to.id));
      add("loaders?id=" + to.id, () -> answers.loaders(to.id, ROWS));
      for (Moment from : moments.subList(0, moments.indexOf(to))) {
        add("diff?from=" + from.id + "&to=" + to.id, () -> answers.diff(from.id, to.id, ROWS));
      }
    }
    if (!moments.isEmpty()) {
      addClasses(answers, moments.get(moments.size() - 1).snapshot.get());
    }
  }

  private void addProfiles(Answers answers) throws IOException {
    List<KeptProfile> all = KeptProfile.held(answers.source.profiles());
    add("profiles", () -> answers.profiles.series(all));
    List<KeptProfile> profiles = Moment.spread(all, PROFILES);
    for (KeptProfile to : profiles) {
      String route = "profile?id=" + to.id;
      add(route, () -> Json.bytes(ProfileViews.profile(null, to)));
      for (KeptProfile from : profiles.subList(0, profiles.indexOf(to))) {
        add(route + "&since=" + from.id, () -> Json.bytes(ProfileViews.profile(from, to)));
      }
    }
  }

  private void addClasses(Answers answers, HeapSnapshot latest) throws IOException {
    Optional<HeapSnapshot> referring = answers.source.withReferences().map(it -> it.snapshot.get());
    List<ReferenceStats> references =
        referring.map(HeapSnapshot::references).orElse(Collections.emptyList());
    for (ClassStats row : Json.first(CLASSES, latest.classes())) {
      long id = row.info().id();
      add("paths?class=" + id, () -> answers.paths(id));
      if (referring.isPresent()) {
        Object view = SnapshotViews.references(Moment.idOf(referring.get()), references, id);
        add("references?class=" + id, () -> Json.bytes(view));
      }
    }
  }

  private void add(String route, Supplier<byte[]> answer) throws IOException {
    byte[] json;
    try {
      json = answer.get();
    } catch (Refusal thereIsNone) {
      return;
    }
    out.write((route + " ").getBytes(UTF_8));
    out.write(json);
    out.write('\n');
  }
}
