package io.heapstats.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A folder stands in for the root of another process. */
class OpenFolderTest {
  private static final Path TMP = Path.of("/tmp");

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"/var/tmp", "var/tmp", "../../var/./tmp", "/var/../var/tmp/"})
  void aLinkStaysWithinTheRoot(Path target) throws IOException {
    Path expected = Files.createDirectories(root.resolve("var/tmp"));
    Files.createSymbolicLink(root.resolve("tmp"), target);

    try (OpenFolder tmp = OpenFolder.within(root, TMP)) {
      assertThat(Files.isSameFile(tmp.path, expected)).isTrue();
    }
  }

  @Test
  void aLoopIsNamed() throws IOException {
    Files.createSymbolicLink(root.resolve("tmp"), TMP);

    assertThatIOException()
        .isThrownBy(() -> OpenFolder.within(root, TMP))
        .withMessageContaining("loop");
  }

  @Test
  void aLinkThatTakesItsPlaceIsNotFollowed() throws IOException {
    Path other = Files.createDirectory(root.resolve("other"));
    Path name = Files.createDirectory(root.resolve("tmp"));

    try (OpenFolder tmp = OpenFolder.within(root, TMP);
        OpenFolder parent = OpenFolder.within(root, Path.of("/"))) {
      Path moved = Files.move(name, root.resolve("moved"));
      Files.createSymbolicLink(name, other);
      Files.createFile(tmp.path.resolve("question"));

      assertThat(moved.resolve("question")).exists();
      assertThat(other).isEmptyDirectory();
      assertThatIOException().isThrownBy(() -> parent.child("tmp"));
    }
  }
}
