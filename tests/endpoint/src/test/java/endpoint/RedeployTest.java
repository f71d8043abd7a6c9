package endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RedeployTest {
  @Test
  void oldWarsGoAndLeaveNothing() throws Exception {
    String path =
        Stream.of(System.getProperty("path.tomcat11").split(":"))
            .filter(jar -> !jar.matches(".*/(heapstats|flatbuffers|jackson)[^/]*"))
            .collect(Collectors.joining(":"));
    String[] arguments = {
      // So that Tomcat can look for leaks too.
      "--add-opens=java.base/java.lang=ALL-UNNAMED",
      "--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED",
      "-Dlib=" + App.ROOT.resolve("build/dist/lib"),
      "-Djni.fixture=" + System.getProperty("jni.fixture"),
      "-Dredeploys=" + System.getProperty("redeploys"),
      "-cp",
      path,
      "apps.Redeploying"
    };
    try (App app = App.java("redeploy", "-XX:SoftRefLRUPolicyMSPerMB=0", arguments)) {
      app.awaitSuccess();
      assertThat(app.output())
          .doesNotContain("appears to have started a thread", "created a ThreadLocal");
    }
  }
}
