package io.heapstats.cli;

import io.heapstats.HeapStatsException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The JDK's attach API, by reflection: a JRE lacks it, and JDK 8 has it outside its platform. */
final class AttachApi {
  private AttachApi() {}

  /** By process id, each JVM's main class or jar, and then its arguments. */
  static Map<Long, String> jvms() throws IOException {
    Map<Long, String> jvms = new TreeMap<>();
    for (Object jvm : (List<?>) call("VirtualMachine", null, "list")) {
      jvms.put(
          Long.valueOf((String) call("VirtualMachineDescriptor", jvm, "id")),
          (String) call("VirtualMachineDescriptor", jvm, "displayName"));
    }
    return jvms;
  }

  static void loadAgent(long pid, Path jar, String options) throws IOException {
    Object jvm = call("VirtualMachine", null, "attach", Long.toString(pid));
    try {
      call("VirtualMachine", jvm, "loadAgent", jar.toString(), options);
    } finally {
      call("VirtualMachine", jvm, "detach");
    }
  }

  private static Object call(
      String type, @Nullable Object target, String method, String... arguments) throws IOException {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, String.class);
    try {
      Class<?> owner = Class.forName("com.sun.tools.attach." + type);
      Thread.currentThread().setContextClassLoader(owner.getClassLoader());
      return owner.getMethod(method, types).invoke(target, (Object[]) arguments);
    } catch (InvocationTargetException e) {
      throw new IOException(e.getTargetException().getMessage(), e);
    } catch (ReflectiveOperationException e) {
      throw new HeapStatsException(
          "This java has no attach API. Run the command with that of a JDK.", e);
    }
  }
}
