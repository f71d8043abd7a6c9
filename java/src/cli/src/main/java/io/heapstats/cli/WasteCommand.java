package io.heapstats.cli;

import io.heapstats.agent.GraphQuestion;
import io.heapstats.agent.Reply;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "waste",
    description =
        "Lists memory that could be saved: collections that are empty, tiny or oversized, boxed"
            + " numbers, arrays of zeros, and duplicate strings and arrays.",
    footer = {"  heapstats waste 4711", "  heapstats waste java_pid4711.hprof"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WasteCommand implements Callable<Integer> {
  private static final int SHOWN_TRACES = 3;

  @Mixin Heap heap;
  @Mixin Keys keys;
  @Mixin RowLimit rows;
  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    Reply reply =
        heap.ask(
            new GraphQuestion(GraphQuestion.Kind.WASTE, "", rows.limit(output), 1, keys.areShown),
            main,
            output);
    Report report =
        Report.of(reply, 2, "waste", "bytes", "instances", "kind", "holder", "advice", "trace");
    long saved = Long.parseLong(reply.text("savedBytes"));
    long total = Long.parseLong(reply.text("totalBytes"));
    report.facts.put("savedBytes", saved);
    report.facts.put("totalBytes", total);
    report.facts.put("gap", reply.text("gap"));
    report.headline =
        ((saved == 0
                    ? "No field wastes a kilobyte. "
                    : Text.format(
                        "Up to %s could be saved, %s of the live heap. ",
                        Text.bytes(saved), Text.percent(saved, total)))
                + reply.text("gap"))
            .trim();
    report.hasTraces = true;
    report.shownTraces = SHOWN_TRACES;
    if (output.format == Output.Format.TABLE) {
      report.remove("advice");
    } else if (!reply.text("gap").isEmpty()) {
      output.note(reply.text("gap"));
    }
    output.print(report);
    return 0;
  }
}
