package io.heapstats.launcher;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Loads what the build has put into the jar's inner folder. */
final class InnerLoader extends URLClassLoader {
  private static final String FOLDER = "HEAPSTATS-INF/";

  private final ZipFile jar;

  InnerLoader(Path jar, URL[] more, @Nullable ClassLoader parent) throws IOException {
    super(new URL[] {URI.create("jar:" + jar.toUri() + "!/" + FOLDER).toURL()}, parent);
    this.jar = new ZipFile(jar.toFile());
    Arrays.stream(more).forEach(this::addURL);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    ZipEntry entry = jar.getEntry(FOLDER + name.replace('.', '/') + ".bytecode");
    if (entry == null) {
      return super.findClass(name);
    }
    try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
      byte[] bytes = new byte[(int) entry.getSize()];
      in.readFully(bytes);
      return defineClass(name, bytes, 0, bytes.length, InnerLoader.class.getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
