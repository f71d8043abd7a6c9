package io.heapstats.launcher;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads what the build has put into the jar's inner folder. It reads only from the open jar, as an
 * agent's may be a copy that is deleted after the attach.
 */
final class InnerLoader extends URLClassLoader {
  private static final String FOLDER = "HEAPSTATS-INF/";

  private final ZipFile jar;
  private final Set<String> packages = ConcurrentHashMap.newKeySet();

  InnerLoader(Path jar, URL[] more, @Nullable ClassLoader parent) throws IOException {
    super(more, parent);
    this.jar = new ZipFile(jar.toFile());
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
      definePackageOf(name);
      return defineClass(name, bytes, 0, bytes.length, InnerLoader.class.getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** JDK 8 leaves this to the loader, and without it {@link Class#getPackage} gives null. */
  private void definePackageOf(String className) {
    String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    try {
      if (packages.add(name)) {
        definePackage(name, null, null, null, null, null, null, null);
      }
    } catch (IllegalArgumentException parentHasIt) {
      // On JDK 8 a class then gets the parent's, which has the same name.
    }
  }

  @Override
  public @Nullable URL findResource(String name) {
    ZipEntry entry = jar.getEntry(FOLDER + name);
    if (entry == null) {
      return super.findResource(name);
    }
    try {
      return new URL("heapstats", null, -1, "/" + name, new EntryHandler(entry));
    } catch (MalformedURLException impossible) {
      throw new IllegalArgumentException(name, impossible);
    }
  }

  private final class EntryHandler extends URLStreamHandler {
    private final ZipEntry entry;

    EntryHandler(ZipEntry entry) {
      this.entry = entry;
    }

    @Override
    protected URLConnection openConnection(URL url) {
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() throws IOException {
          return jar.getInputStream(entry);
        }
      };
    }
  }
}
