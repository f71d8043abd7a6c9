package io.heapstats.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.ClassStats;
import io.heapstats.HeapSnapshot;
import io.heapstats.ReferenceStats;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.GraphObject;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.live.Exploration;
import io.heapstats.internal.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;

/** The page as one file: it brings the answers that it would ask a server for. */
final class Report {
  /** Each two of these can be compared. */
  private static final int SNAPSHOTS = 8;

  /** Likewise. */
  private static final int PROFILES = 5;

  /** Those that have their references. */
  private static final int CLASSES = 100;

  /** So many objects of a graph can be opened, and each of their lists has so many. */
  private static final int OBJECTS = 200;

  private static final int LISTED = 25;

  private static final int ROWS = 500;
  private static final int LOADERS = 10_000;

  /** Beside the one that it opens with. */
  private static final int OTHER_RUNS = 3;

  private final OutputStream out;
  private final Answers answers;

  /** Of its routes. It is empty for the run that the report opens with. */
  private final String prefix;

  private final Set<String> leftOut = new LinkedHashSet<>();

  private Report(OutputStream out, Answers answers, String prefix) {
    this.out = out;
    this.answers = answers;
    this.prefix = prefix;
  }

  /** The answers are lines of a route, a space and its JSON, gzipped. */
  static String of(Answers answers) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      synchronized (answers) {
        new Report(out, answers, "").addAll();
      }
      for (String id : otherRuns(answers.source)) {
        new Report(out, new Answers(answers.source.run(id).get()), "run/" + id + "/").addAll();
      }
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return Page.html(Base64.getEncoder().encodeToString(packed.toByteArray()));
  }

  /** Those that have died are first, and then the latest. */
  private static List<String> otherRuns(Source source) {
    List<RunSummary> runs = new ArrayList<>(source.runs());
    Collections.reverse(runs);
    return runs.stream()
        .sorted(Comparator.comparing(it -> !it.hasDied))
        .map(it -> it.jvm.runId())
        .filter(id -> !id.equals(source.runId()) && id.matches("[\\w-]+"))
        .limit(OTHER_RUNS)
        .collect(Collectors.toList());
  }

  private void addAll() {
    add("status", answers::status);
    add("history", answers::history);
    add("growth", answers::growth);
    add("alerts", answers::alerts);
    add("unloaded", answers::unloaded);
    add("suspects", answers::suspects);
    try {
      addProfiles();
    } catch (Failure noRoomOnTheHeap) {
      leftOut.add("the profiles, for which the heap had no room");
    }
    try {
      addSnapshots();
    } catch (Failure | Refusal noRoomOrJustThinned) {
      leftOut.add("the tables of some snapshots, which could not be read");
    }
    try {
      answers.source.explore(it -> it).ifPresent(this::addExplorer);
    } catch (IllegalStateException justFreed) {
      leftOut.add("a part of the graph, which has been freed");
    }
    add(
        "saved",
        () -> Json.bytes(Json.object("at", Instant.now(), "leftOut", new ArrayList<>(leftOut))));
  }

  /** The routes are just as the page asks for them. */
  private void addExplorer(Exploration exploration) {
    ExplorerAnswers explorer = answers.explorer;
    long id = exploration.id();
    add("waste?graph=" + id, () -> explorer.waste(id));
    for (Grouping by : Grouping.values()) {
      for (boolean isChange : new boolean[] {false, true}) {
        String route =
            Text.format(
                "totals?graph=%d&by=%s&changes=%b",
                id, by.name().toLowerCase(Locale.ROOT), isChange);
        add(route, () -> explorer.totals(id, by, isChange, "", ROWS));
      }
    }
    Queue<GraphObject> largest =
        new PriorityQueue<>(Comparator.comparingLong(it -> -it.retainedBytes));
    long object = 0;
    for (int opened = 0; opened < OBJECTS; opened++) {
      long subject = object;
      for (String list :
          subject == 0
              ? new String[] {"retained"}
              : new String[] {"retained", "references", "referrers"}) {
        Listing listing =
            new Query("list=" + list + "&object=" + subject, Arrays.asList("list", "object"))
                .listing();
        String route =
            Text.format(
                "objects?graph=%d&list=%s&object=%d&start=0&limit=%d", id, list, subject, LISTED);
        add(route, () -> explorer.objects(id, subject, listing, 0, LISTED));
      }
      add("object?graph=" + id + "&object=" + subject, () -> explorer.one(id, subject));
      largest.addAll(
          exploration.explorer.page(Listing.of(Listing.Kind.DOMINATED, subject), 0, LISTED)
              .objects);
      if (largest.isEmpty()) {
        break;
      }
      object = largest.remove().id;
    }
    leftOut.add(
        Text.format(
            "the instances of classes, and all but the %d largest objects of the graph", OBJECTS));
  }

  private void addProfiles() {
    List<KeptProfile> all = KeptProfile.held(answers.source.profiles());
    add("profiles", () -> answers.profiles.series(all));
    List<KeptProfile> profiles = Moment.spread(all, PROFILES);
    noteThinning(profiles.size(), all.size(), "flame graphs", "profile");
    for (KeptProfile to : profiles) {
      String route = "profile?id=" + to.id;
      add(route, () -> Json.bytes(ProfileViews.profile(null, to)));
      for (KeptProfile from : profiles.subList(0, profiles.indexOf(to))) {
        add(route + "&since=" + from.id, () -> Json.bytes(ProfileViews.profile(from, to)));
      }
    }
  }

  private void addSnapshots() {
    // The paths that somebody has asked for need no room, so they go first.
    for (Map.Entry<Long, Traced> it : answers.source.paths().entrySet()) {
      add(
          "paths?" + (it.getValue().isOfLoader ? "loader=" : "class=") + it.getKey(),
          () -> answers.paths(it.getKey()));
    }
    List<Moment> moments = Moment.spread(answers.source.moments(), SNAPSHOTS);
    noteThinning(moments.size(), answers.source.snapshotCount(), "tables", "snapshot");
    for (Moment to : moments) {
      add("snapshot?id=" + to.id, () -> answers.snapshot(to.id));
      add("loaders?id=" + to.id, () -> answers.loaders(to.id, "", LOADERS));
      for (Moment from : moments.subList(0, moments.indexOf(to))) {
        add("diff?from=" + from.id + "&to=" + to.id, () -> answers.diff(from.id, to.id, ROWS));
      }
    }
    Optional<Moment> referring = answers.source.withReferences();
    if (referring.isPresent()) {
      addReferences(referring.get().snapshot.get());
    }
  }

  private void noteThinning(int kept, int all, String parts, String noun) {
    if (kept < all) {
      leftOut.add(Text.format("the %s of %,d of the %s", parts, all - kept, Text.count(all, noun)));
    }
  }

  private void addReferences(HeapSnapshot referring) {
    List<ReferenceStats> references = referring.references();
    for (ClassStats row : Json.first(CLASSES, referring.classes())) {
      long id = row.info().id();
      add(
          "references?class=" + id,
          () -> Json.bytes(SnapshotViews.references(referring, references, id)));
    }
    if (referring.classes().size() > CLASSES) {
      leftOut.add(Text.format("the references to all but the %d largest classes", CLASSES));
    }
  }

  private void add(String route, Supplier<byte[]> answer) {
    byte[] json;
    try {
      json = answer.get();
    } catch (Refusal thereIsNone) {
      return;
    }
    try {
      out.write((prefix + route + " ").getBytes(UTF_8));
      out.write(json);
      out.write('\n');
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}
