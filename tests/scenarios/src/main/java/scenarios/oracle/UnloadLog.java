package scenarios.oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JVM's own log of unloads, which goes to this fork's standard output. */
public final class UnloadLog {
  private static final Pattern LINE = Pattern.compile("[Uu]nloading class ([^ ]+) 0x");

  private int position;

  /** The names logged since the previous call. */
  public List<String> next() throws IOException {
    String log = new String(Files.readAllBytes(Paths.get("stdout")), ISO_8859_1);
    List<String> names = new ArrayList<>();
    for (Matcher line = LINE.matcher(log).region(position, log.length()); line.find(); ) {
      byte[] name = line.group(1).getBytes(ISO_8859_1);
      byte[] modifiedUtf8 =
          ByteBuffer.allocate(2 + name.length).putShort((short) name.length).put(name).array();
      names.add(new DataInputStream(new ByteArrayInputStream(modifiedUtf8)).readUTF());
      position = line.end();
    }
    return names;
  }
}
