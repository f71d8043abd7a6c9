package io.heapstats.internal.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotCheck;
import io.heapstats.internal.profile.Site;
import io.heapstats.internal.schema.AlertRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.SiteRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A notice with its run and its time, as listeners and recordings get it. */
public final class RaisedAlert {
  private static final int MAX_SITES = 100;

  public final Notice notice;
  public final String runId;
  public final long atMillis;

  /** 0 while its episode lasts. */
  public final long endedAtMillis;

  public RaisedAlert(Notice notice, String runId, long atMillis) {
    this(notice, runId, atMillis, 0);
  }

  private RaisedAlert(Notice notice, String runId, long atMillis, long endedAtMillis) {
    this.endedAtMillis = endedAtMillis;
    this.notice = notice;
    this.runId = runId;
    this.atMillis = atMillis;
  }

  /** A copy whose episode has ended. */
  public RaisedAlert endedAt(long millis) {
    return new RaisedAlert(notice, runId, atMillis, millis);
  }

  /**
   * Reads all of a message that has {@code alert} set, and throws a {@code RuntimeException} if it
   * is invalid.
   */
  public static RaisedAlert of(byte[] message) {
    AlertRow row = Messages.of(message).alert();
    Messages.SharedTexts texts = new Messages.SharedTexts(message);
    AlertKind kind = Messages.constant(AlertKind.class, row.kind());
    SnapshotCheck.require(row.sitesLength() <= MAX_SITES);
    List<Site> sites = Messages.list(row.sitesLength(), i -> site(row.sites(i), texts));
    // Stored alerts that have no headline of their own have a blank line after it.
    String[] words =
        row.headline() == null
            ? row.message().split("\n\n", 2)
            : new String[] {row.headline(), row.evidence()};
    Notice notice =
        new Notice(
            kind == null ? AlertKind.OTHER : kind,
            words[0],
            words.length > 1 ? words[1] : "",
            row.className(),
            row.holder(),
            row.bytesPerMinute(),
            sites);
    return new RaisedAlert(notice, row.runId().intern(), row.atMillis(), row.endedAtMillis());
  }

  private static Site site(SiteRow row, Messages.SharedTexts texts) {
    return new Site(texts.list(row.framesLength(), row::frames), row.bytes(), row.samples());
  }

  public byte[] toMessage() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    int[] sites = notice.sites.stream().mapToInt(site -> write(out, site)).toArray();
    int row =
        AlertRow.createAlertRow(
            out,
            write(out, runId),
            atMillis,
            write(out, notice.kind.name()),
            write(out, notice.message()),
            write(out, notice.headline),
            write(out, notice.evidence),
            write(out, notice.className),
            write(out, notice.holder),
            notice.bytesPerMinute,
            AlertRow.createSitesVector(out, sites),
            endedAtMillis);
    return Messages.finish(out, Message::addAlert, row);
  }

  private static int write(FlatBufferBuilder out, Site site) {
    int[] frames = site.frames.stream().mapToInt(frame -> write(out, frame)).toArray();
    return SiteRow.createSiteRow(
        out, 0, site.bytes, site.samples, SiteRow.createFramesVector(out, frames), 0);
  }

  /** The builder's own encoder refuses half of a surrogate pair, which a name may have. */
  private static int write(FlatBufferBuilder out, @Nullable String text) {
    return text == null ? 0 : out.createString(UTF_8.encode(text));
  }
}
