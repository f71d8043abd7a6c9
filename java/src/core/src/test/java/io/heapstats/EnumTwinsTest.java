package io.heapstats;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.internal.alert.AlertKind;
import io.heapstats.internal.calls.DepthName;
import io.heapstats.internal.calls.EngineName;
import io.heapstats.internal.calls.EngineSetting;
import io.heapstats.internal.calls.FailureKind;
import io.heapstats.internal.calls.GroupingName;
import io.heapstats.internal.calls.ListKind;
import io.heapstats.internal.calls.LogLevel;
import io.heapstats.internal.calls.WantedScope;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.recording.Ending;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.schema.WasteKind;
import io.heapstats.internal.settings.Settings;
import io.heapstats.internal.trace.RootKind;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A constant crosses a layer by its name, so each side must have all the names of the other. */
class EnumTwinsTest {
  private static List<String> names(Object[] constants) {
    return Arrays.stream(constants).map(Object::toString).toList();
  }

  private static void assertTwins(Object[] one, Object[] other) {
    assertThat(names(one)).containsExactlyInAnyOrderElementsOf(names(other));
  }

  @Test
  void eachPublicEnumHasTheConstantsOfItsInternalOne() {
    assertTwins(Scope.values(), ScopeKind.values());
    assertTwins(Engine.values(), EngineKind.values());
    assertTwins(Figure.values(), Gauge.values());
    assertTwins(Alert.Kind.values(), AlertKind.values());
    assertTwins(Incident.Kind.values(), IncidentKind.values());
    assertTwins(LeakRoot.Kind.values(), RootKind.values());
    assertTwins(RunEnd.Kind.values(), Ending.values());
    assertTwins(Waste.Kind.values(), WasteKind.names);
  }

  @Test
  void eachEnumThatCrossesJniHasTheConstantsOfItsSchema() {
    assertTwins(ScopeKind.values(), WantedScope.names);
    assertTwins(ScopeKind.values(), io.heapstats.internal.schema.Scope.names);
    assertTwins(EnumSet.complementOf(EnumSet.of(EngineKind.HEAP_DUMP)).toArray(), EngineName.names);
    assertTwins(Depth.values(), DepthName.names);
    assertTwins(Grouping.values(), GroupingName.names);
    assertTwins(Listing.Kind.values(), ListKind.names);
    assertTwins(EngineKind.values(), io.heapstats.internal.schema.Engine.names);
    assertTwins(RootKind.values(), io.heapstats.internal.schema.RootKind.names);
    assertTwins(Settings.Engines.values(), EngineSetting.names);
    assertTwins(Settings.Verbosity.values(), LogLevel.names);
    assertTwins(Failure.Kind.values(), FailureKind.names);
  }
}
