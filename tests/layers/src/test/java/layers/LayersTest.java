package layers;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Imports run one way, as {@code docs/architecture.md} draws them. */
class LayersTest {
  private static final String API = "io.heapstats";
  private static final String INTERNAL = API + ".internal.";
  private static final JavaClasses SHIPPED = new ClassFileImporter().importPackages(API);

  /**
   * The core's internal packages, from the bottom up. Each may use only the layers before its own.
   */
  private static final List<List<String>> LAYERS =
      Stream.of(
              "schema calls jdk",
              "text failure",
              "format settings",
              "jni",
              "snapshot figures",
              "trace events",
              "graph profile",
              "growth",
              "history alert assertion",
              "recording budget",
              "watch",
              "monitor",
              "live")
          .map(layer -> Stream.of(layer.split(" ")).map(INTERNAL::concat).toList())
          .toList();

  @Test
  void noPackageOfAnyJarIsInACycle() {
    assertThat(SHIPPED.stream().map(JavaClass::getPackageName))
        .contains(
            API, API + ".web", API + ".cli", API + ".junit", API + ".micrometer", API + ".spring");
    SliceAssignment byPackage =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getPackageName().startsWith(API)
                ? SliceIdentifier.of(type.getPackageName())
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "packages";
          }
        };
    slices().assignedFrom(byPackage).should().beFreeOfCycles().check(SHIPPED);
  }

  @Test
  void eachInternalPackageHasALayer() {
    classes()
        .that()
        .resideInAPackage(INTERNAL + ".")
        .should()
        .resideInAnyPackage(from(0))
        .check(SHIPPED);
  }

  @Test
  void anInternalPackageUsesOnlyLowerLayers() {
    for (int layer = 0; layer < LAYERS.size(); layer++) {
      for (String own : LAYERS.get(layer)) {
        String[] forbidden =
            Stream.concat(Stream.of(from(layer)), Stream.of(API))
                .filter(it -> !it.equals(own))
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(own)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .check(SHIPPED);
      }
    }
  }

  @Test
  void theCoreLooksUpNoClassByName() {
    noClasses()
        .that()
        .resideInAnyPackage(API, INTERNAL + ".")
        .should()
        .callMethod(Class.class, "forName", String.class)
        .check(SHIPPED);
  }

  /** The packages of that layer and of all above it. */
  private static String[] from(int layer) {
    return LAYERS.stream().skip(layer).flatMap(List::stream).toArray(String[]::new);
  }
}
