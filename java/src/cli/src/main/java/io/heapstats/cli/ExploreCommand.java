package io.heapstats.cli;

import io.heapstats.HeapGraph;
import io.heapstats.Results;
import io.heapstats.agent.GraphQuestion;
import io.heapstats.agent.Reply;
import io.heapstats.internal.graph.Sums;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "explore",
    description =
        "Lists the objects of a heap with what each retains, which is all that it alone keeps"
            + " alive. With no option, they are those that no other object retains.",
    footer = {
      "  heapstats explore shop.heapgraph --depth 4 -n 3",
      "  heapstats explore shop.heapgraph --class com.shop.Order",
      "  heapstats explore shop.heapgraph --object 52117 --show referrers",
      "  heapstats explore today.heapgraph --by package --since yesterday.heapgraph",
      "  heapstats explore 4711 --class com.shop.Tenant --keys"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExploreCommand implements Callable<Integer> {
  /** A list may have millions of objects, so even a program gets only so many unless it asks. */
  private static final int OBJECTS_FOR_PROGRAMS = 1000;

  enum Show {
    RETAINED,
    REFERENCES,
    REFERRERS,
    PATHS
  }

  @Mixin Heap heap;

  @Option(names = "--class", paramLabel = "NAME", description = "The instances of this class.")
  @Nullable String className;

  @Option(
      names = "--object",
      paramLabel = "ID",
      description = "The path to this object, and what it retains. An id holds within one file.")
  @Nullable Long object;

  @Option(
      names = "--show",
      paramLabel = "WHAT",
      description = "For --object: retained, references or referrers. For --class: paths.")
  @Nullable Show show;

  @Option(
      names = "--depth",
      paramLabel = "N",
      description = "Below each object also what that retains, to N levels in all.")
  int depth = 1;

  @Option(
      names = "--by",
      paramLabel = "WHAT",
      description = "Totals by class, package, loader or thread.")
  @Nullable Grouping by;

  @Option(
      names = "--since",
      paramLabel = "FILE",
      description = "How those totals have changed since this earlier graph or dump.")
  @Nullable Path since;

  @Mixin Keys keys;
  @Mixin RowLimit rows;
  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    checkOptions();
    output.print(
        by != null || since != null
            ? totals(by == null ? Grouping.CLASS : by)
            : show == Show.PATHS ? paths() : objects());
    return 0;
  }

  private void checkOptions() {
    require(
        Stream.of(className, object, by == null ? since : by).filter(Objects::nonNull).count() <= 1,
        "Give only one of --class, --object and --by.");
    require(
        show == null || (show == Show.PATHS ? className : object) != null,
        "--show paths needs --class, and the others need --object.");
    require(depth >= 1, "--depth must be at least 1.");
    require(
        !heap.isJvm() || (object == null && since == null),
        "--object and --since need a file. Save one with heapstats graph PID -o FILE.");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(output.spec.commandLine(), otherwise);
    }
  }

  private GraphQuestion question(GraphQuestion.Kind kind, @Nullable Object subject, int limit) {
    return new GraphQuestion(kind, Objects.toString(subject, ""), limit, depth, keys.areShown);
  }

  private Report totals(Grouping grouping) throws IOException {
    GraphQuestion question = question(GraphQuestion.Kind.TOTALS, grouping, rows.limit(output));
    Reply reply =
        since == null ? heap.ask(question, main, output) : changes(question, grouping, since);
    Report report = Report.of(reply, 3, "totals", "retainedBytes", "bytes", "instances", "name");
    report.isSigned = since != null;
    report.headline = since != null && report.rows.isEmpty() ? "Nothing has changed." : "";
    return report;
  }

  /** Only one of the graphs is open at a time. */
  private Reply changes(GraphQuestion question, Grouping grouping, Path earlier)
      throws IOException {
    Sums before;
    try (HeapGraph graph = Heap.read(earlier, false, output::note)) {
      output.note(graph.toString());
      before = Results.explorerOf(graph).totals(grouping);
    }
    Reply reply = new Reply();
    try (HeapGraph graph = Heap.read(heap.path, false, output::note)) {
      question.askForChanges(Results.explorerOf(graph).graph, before, reply);
    }
    output.note(reply.note());
    return reply;
  }

  private Report paths() throws IOException {
    Reply reply =
        heap.ask(question(GraphQuestion.Kind.PATHS, className, rows.limit(output)), main, output);
    Report report = Report.of(reply, 2, "paths", "retainedBytes", "instances", "trace");
    report.isProse = true;
    report.headline = report.rows.isEmpty() ? noInstance() : "";
    return report;
  }

  private String noInstance() {
    return "It has no instance of a class named " + className + ". --by class lists the names.";
  }

  private Report objects() throws IOException {
    GraphQuestion.Kind kind =
        className != null
            ? GraphQuestion.Kind.INSTANCES
            : GraphQuestion.Kind.valueOf(Objects.toString(show, "RETAINED"));
    int limit =
        rows.limit == null
            ? Math.min(OBJECTS_FOR_PROGRAMS, rows.limit(output))
            : rows.limit(output);
    Reply reply =
        heap.ask(question(kind, className != null ? className : object, limit), main, output);
    Report report =
        Report.of(
            reply,
            4,
            "objects",
            "retainedBytes",
            "bytes",
            "id",
            "depth",
            "class",
            "via",
            "object",
            "trace");
    long length = Long.parseLong(reply.text("length"));
    report.omitted =
        (int)
            Math.min(
                Integer.MAX_VALUE,
                length - report.rows.stream().filter(row -> row.get(3).equals(1L)).count());
    report.facts.put("length", length);
    report.facts.put("trace", reply.text("trace"));
    report.lead = reply.text("trace");
    report.headline =
        className != null && length == 0 ? noInstance() : Text.count(length, "object");
    report.hasTraces = true;
    report.shownTraces = 1;
    if (output.format == Output.Format.TABLE) {
      report.rows.replaceAll(ExploreCommand::forPeople);
      report.columns.removeAll(Arrays.asList("depth", "class", "via"));
    }
    return report;
  }

  /** The id has no separators, as it is to be typed again, and the depth is shown by indenting. */
  private static List<Object> forPeople(List<Object> row) {
    String indent = String.join("", Collections.nCopies(((Long) row.get(3)).intValue() - 1, "  "));
    String via = row.get(5).equals("") ? "" : row.get(5) + ": ";
    return Arrays.asList(
        row.get(0), row.get(1), "" + row.get(2), indent + via + row.get(6), row.get(7));
  }
}
