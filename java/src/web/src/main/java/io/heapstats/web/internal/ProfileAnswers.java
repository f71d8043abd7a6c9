package io.heapstats.web.internal;

import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.profile.Pprof;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The content of the routes for profiles. A null {@code id} is the latest. */
final class ProfileAnswers {
  private final Answers answers;

  /** They are made one at a time with those other {@code answers}. */
  ProfileAnswers(Answers answers) {
    this.answers = answers;
  }

  byte[] series() {
    synchronized (answers) {
      return series(KeptProfile.held(answers.source.profiles()));
    }
  }

  byte[] series(List<KeptProfile> held) {
    return Json.bytes(ProfileViews.series(held, answers.growingHolders()));
  }

  byte[] profile(@Nullable Long id, @Nullable Long since) {
    synchronized (answers) {
      KeptProfile profile = find(id);
      return Json.bytes(ProfileViews.profile(since == null ? null : find(since), profile));
    }
  }

  Response download(@Nullable Long id, boolean isPprof) {
    synchronized (answers) {
      KeptProfile profile = find(id);

      try {
        byte[] file =
            isPprof
                ? Pprof.of(
                    profile.content(), KeptProfile.compare(Collections.singletonList(profile)))
                : SnapshotFile.content(profile.content().message);
        return new Response(200, "application/octet-stream", file)
            .savedAs("profile-" + profile.id + (isPprof ? ".pb.gz" : ".heapstats"));
      } catch (IOException impossible) {
        throw new UncheckedIOException(impossible);
      }
    }
  }

  private KeptProfile find(@Nullable Long id) {
    return answers.source.profiles().stream()
        .filter(profile -> id == null || profile.id == id)
        .reduce((earlier, later) -> later)
        .flatMap(
            profile -> KeptProfile.held(Collections.singletonList(profile)).stream().findFirst())
        .orElseThrow(
            () -> id == null ? answers.missing("There is no profile") : KeptProfile.gone());
  }
}
