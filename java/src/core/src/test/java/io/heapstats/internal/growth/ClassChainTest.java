package io.heapstats.internal.growth;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.snapshot.ReferenceCount;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClassChainTest {
  private final Map<String, HeapClass> classes = new HashMap<>();
  private final List<ReferenceCount> references = new ArrayList<>();

  private HeapClass named(String name) {
    return classes.computeIfAbsent(
        name, key -> new HeapClass(classes.size(), name, new HeapLoader(0, "", "")));
  }

  /** Each is {@code holder>held}, most bytes first. */
  private String chain(List<String> pairs, String... growing) {
    pairs.forEach(
        pair ->
            references.add(
                new ReferenceCount(
                    named(pair.split(">", 2)[0]), named(pair.split(">", 2)[1]), 1, 1)));
    Set<Long> ids = Stream.of(growing).map(name -> named(name).id).collect(Collectors.toSet());
    return ClassChain.of(named(growing[0]), references, ids);
  }

  @Test
  void itGoesByWhatGrowsUpToTheApplicationsClass() {
    List<String> pairs =
        List.of(
            "org.h2.Page>[B",
            "java.lang.String>[B",
            "java.util.HashMap$Node>java.lang.String",
            "[Ljava.util.HashMap$Node;>java.util.HashMap$Node",
            "java.util.HashMap>[Ljava.util.HashMap$Node;",
            "java.util.HashSet>java.util.HashMap",
            "shop.Cart>java.util.HashMap",
            "shop.Main>shop.Cart");

    assertThat(chain(pairs, "[B", "java.lang.String", "java.util.HashMap$Node"))
        .isEqualTo(
            "byte[] <- java.lang.String <- java.util.HashMap$Node <- java.util.HashMap$Node[] <-"
                + " java.util.HashMap <- shop.Cart");
  }

  @Test
  void itSaysSoWhereClassesCannotTell() {
    List<String> pairs =
        List.of(
            "java.util.ArrayList>[Ljava.lang.Object;",
            "shop.A>java.util.ArrayList",
            "shop.B>java.util.ArrayList");

    assertThat(chain(pairs, "[Ljava.lang.Object;"))
        .endsWith("java.util.ArrayList <- one of shop.A, shop.B");
  }
}
