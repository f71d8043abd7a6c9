package io.heapstats.cli;

import static io.heapstats.cli.FilesTest.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on the released graph file, in which a map has 1,000 orders of 1,064 bytes. */
class GraphsTest {
  private static final Path GOLDEN = Path.of(System.getProperty("released"), "graph-v1.heapgraph");

  @TempDir Path folder;

  @Test
  void version1OpensWhole() {
    FilesTest.Result tree = run("explore", GOLDEN, "--depth", 2, "-n", 1, "--format", "csv");
    assertThat(tree.err()).contains("13,264 objects", "JDK 1.8.0_472", "12-byte headers");
    assertThat(tree.out()).contains("1118344,112,12653,1,", "1118208,48,3280,2,java.util.HashMap");
    assertThat(run("top", GOLDEN).out()).contains("1,551,472 bytes");
    assertThat(run("leaks", GOLDEN).out())
        .contains("com.shop.Shop.ORDERS holds 1.1 MB", "1,000 entries of com.shop.Shop$Order");
    assertThat(run("waste", GOLDEN, "--format", "csv").out())
        .contains(
            "1016000,1000,ZERO_ARRAYS,com.shop.Shop$Order.label",
            "24000,1000,EMPTY_COLLECTIONS,com.shop.Shop$Order.tags");
    assertThat(run("explore", GOLDEN, "--by", "thread").out()).contains("Reference Handler");
  }

  @Test
  void anObjectLeadsToWhoRefersToIt() {
    assertThat(run("explore", GOLDEN, "--object", 3280, "--show", "referrers").out())
        .contains("static field com.shop.Shop.ORDERS: class com.shop.Shop");
    assertThat(run("explore", GOLDEN, "--object", 99_999).err()).contains("from 1 to 13264");
    assertThat(run("explore", GOLDEN, "--show", "paths").status()).isEqualTo(2);
  }

  @Test
  void aCopyHasNotChanged() {
    Path copy = folder.resolve("copy.heapgraph");
    assertThat(run("graph", GOLDEN, "-o", copy).status()).isZero();
    assertThat(run("explore", copy, "--by", "package", "--since", GOLDEN).out())
        .contains("Nothing has changed.");
  }

  @Test
  void aFileOfAnotherKindIsNotReplaced() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes"), "mine");
    assertThat(run("graph", GOLDEN, "-o", notes).status()).isEqualTo(3);
    assertThat(notes).hasContent("mine");
  }

  @Test
  void aCutFileIsRefused() throws IOException {
    Path cut =
        Files.write(folder.resolve("cut"), Arrays.copyOf(Files.readAllBytes(GOLDEN), 20_000));
    FilesTest.Result result = run("leaks", cut);
    assertThat(result.status()).isEqualTo(3);
    assertThat(result.err()).contains("cut short");
  }
}
