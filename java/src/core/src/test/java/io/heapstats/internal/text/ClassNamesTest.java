package io.heapstats.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassNamesTest {
  @ParameterizedTest
  @ValueSource(classes = {boolean[].class, long[][].class, Map.Entry[].class, String.class})
  void aDisplayNameIsTheTypeName(Class<?> type) {
    assertThat(ClassNames.display(type.getName())).isEqualTo(type.getTypeName());
  }

  @ParameterizedTest
  @CsvSource({
    "a.B$$Lambda$12/1234567, a.B$$Lambda",
    "a.B$$Lambda/0x00007f3c0c001000[], a.B$$Lambda[]",
    "java.lang.invoke.LambdaForm$MH/0x0000000800c00400, java.lang.invoke.LambdaForm$MH",
    "com.sun.proxy.$Proxy12, $Proxy",
    "jdk.proxy2.$Proxy7, $Proxy",
    "a.B$$EnhancerBySpringCGLIB$$5f2c9a, a.B$$EnhancerBySpringCGLIB",
    "a.B$HibernateProxy$Xk3PqLm9, a.B$HibernateProxy",
    "a.Base64$1, a.Base64$1",
  })
  void onlyGeneratedPartsAreDropped(String name, String stable) {
    assertThat(ClassNames.stable(name)).isEqualTo(stable);
  }
}
