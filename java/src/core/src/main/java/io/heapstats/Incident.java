package io.heapstats;

import static io.heapstats.internal.format.SnapshotCheck.require;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotCheck;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.profile.Suspicion;
import io.heapstats.internal.schema.IncidentRow;
import io.heapstats.internal.schema.ThreadRow;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Findings;
import io.heapstats.internal.trace.Suspect;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The state of a JVM that ran out of something, or was about to. Print it. */
public final class Incident {
  /** What went wrong. Later releases may add constants. */
  public enum Kind {
    /** The Java heap. */
    HEAP,
    /** Metaspace, or the space for compressed classes. */
    METASPACE,
    /** The system's threads. */
    THREADS,
    /** Memory outside the heap, or the container's. */
    NATIVE_MEMORY,
    /** Threads wait for each other's locks. */
    DEADLOCK,
    /** A kind of a later release. */
    OTHER
  }

  private final Kind kind;
  private final Instant time;
  private final JvmInfo jvm;
  private final boolean isProvisional;
  private final String description;
  private final List<String> gaps;
  private final List<String> flags;
  private final @Nullable String graphFile;
  private final List<ThreadStack> threads;
  private final @Nullable HeapSnapshot snapshot;
  private final @Nullable HeapProfile profile;
  private final @Nullable HeapProfile earlierProfile;

  /** Null if no graph was taken. */
  private final @Nullable List<Suspect> ofGraph;

  /** It reads all of {@code message}, and throws a {@code RuntimeException} if that is invalid. */
  Incident(byte[] message) {
    IncidentRow row = Messages.of(message).incident();
    Messages.SharedTexts texts = new Messages.SharedTexts(message);
    Kind known = Messages.constant(Kind.class, row.kind());
    kind = known == null ? Kind.OTHER : known;
    time = Instant.ofEpochMilli(row.atMillis());
    jvm = JvmInfo.of(row.jvm());
    isProvisional = row.isProvisional();
    description = Text.printableLines(row.description());
    gaps = texts.list(row.gapsLength(), row::gaps);
    graphFile =
        Optional.ofNullable(row.graphFile())
            .filter(it -> it.matches("[\\w-]+\\.heapgraph"))
            .orElse(null);
    flags = texts.list(row.flagsLength(), row::flags);
    threads = Messages.list(row.threadsLength(), i -> thread(row.threads(i), texts));
    snapshot =
        row.snapshotLength() == 0 ? null : snapshotOf(Messages.copy(row.snapshotAsByteBuffer()));
    profile = row.profileLength() == 0 ? null : profileOf(row.profileAsByteBuffer());
    earlierProfile =
        row.earlierProfileLength() == 0 ? null : profileOf(row.earlierProfileAsByteBuffer());
    ofGraph =
        row.suspectsLength() == 0
            ? null
            : suspectsOf(Messages.copy(row.suspectsAsByteBuffer()), row.graphBytes());
  }

  private static ThreadStack thread(ThreadRow row, Messages.SharedTexts texts) {
    List<String> frames = texts.list(row.framesLength(), row::frames);
    return new ThreadStack(texts.of(row.name()), Thread.State.valueOf(row.state()), frames);
  }

  private static HeapSnapshot snapshotOf(byte[] message) {
    require(SnapshotCheck.faultIn(message) == null);
    return new HeapSnapshot(new SnapshotContent(message));
  }

  private static HeapProfile profileOf(ByteBuffer message) {
    return new HeapProfile(ProfileContent.checked(Messages.copy(message)));
  }

  private static List<Suspect> suspectsOf(byte[] message, long graphBytes) {
    SnapshotCheck.requireValidFindings(message);
    return new Findings(message, "").suspects(graphBytes, false).list;
  }

  /** What went wrong. */
  public Kind kind() {
    return kind;
  }

  /** When. */
  public Instant time() {
    return time;
  }

  /** Where. */
  public JvmInfo jvm() {
    return jvm;
  }

  /** Whether it was written beforehand, in case the JVM would get no chance later. */
  public boolean isProvisional() {
    return isProvisional;
  }

  /** The JVM's words for the error, or the alert's. */
  public String description() {
    return description;
  }

  /** What is missing from it, and why. */
  public List<String> gaps() {
    return gaps;
  }

  /**
   * The name of the file in the recording's folder that has the heap's graph, if the monitor was
   * set to {@linkplain HeapMonitor.Builder#recordGraph save one}. It may have been deleted since,
   * to keep the folder within its limit.
   */
  public Optional<String> graphFile() {
    return Optional.ofNullable(graphFile);
  }

  /** The JVM's options. Those of system properties and agents have no values. */
  public List<String> flags() {
    return flags;
  }

  /** The platform threads. The one that has run out is the first. */
  public List<ThreadStack> threads() {
    return threads;
  }

  /** What was on the heap; see {@link HeapSnapshot#takenAt()} for when. */
  public Optional<HeapSnapshot> snapshot() {
    return Optional.ofNullable(snapshot);
  }

  /** Who held the heap; see {@link HeapProfile#takenAt()} for when. */
  public Optional<HeapProfile> profile() {
    return Optional.ofNullable(profile);
  }

  /**
   * What the holders have gained up to the {@link #profile()}: while a leak was growing if the
   * monitor had found one, and otherwise since the monitor's profile before it.
   */
  public Optional<ProfileDiff> growth() {
    return earlierProfile == null
        ? Optional.empty()
        : profile().map(it -> it.since(earlierProfile));
  }

  /** First the holders that have gained much, if that is known, and then the largest. */
  public List<LeakSuspect> suspects() {
    Suspicion suspicion = suspicion();
    List<Suspect> all = new ArrayList<>(suspicion.gaining);
    all.addAll(suspicion.largest);
    return Messages.map(all, LeakSuspect::new);
  }

  private Suspicion suspicion() {
    return new Suspicion(
        earlierProfile == null ? null : earlierProfile.content,
        profile == null ? null : profile.content,
        ofGraph,
        !isProvisional && (kind == Kind.HEAP || kind == Kind.METASPACE));
  }

  /** The whole report. Threads with equal stacks are shown once. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner("\n\n");
    text.add(
        Text.format(
            "%s%s incident at %s, on %s", isProvisional ? "Provisional " : "", kind, time, jvm));
    text.add(description);
    gaps.forEach(gap -> text.add(Text.printable(gap)));
    graphFile().ifPresent(it -> text.add("Its graph has been saved as " + it + "."));
    suspicion().paragraphs().forEach(text::add);
    snapshot().ifPresent(it -> text.add("At " + it.takenAt() + ", " + it));
    for (List<ThreadStack> alike :
        threads.stream()
            .filter(thread -> !thread.frames().isEmpty())
            .collect(groupingBy(ThreadStack::frames, LinkedHashMap::new, toList()))
            .values()) {
      text.add((alike.size() > 1 ? alike.size() + " like " : "") + alike.get(0));
    }
    return text.add(Text.printable("Flags: " + String.join(" ", flags))).toString();
  }
}
