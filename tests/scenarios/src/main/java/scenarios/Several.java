package scenarios;

/** Runs the scenarios that its arguments name in one JVM, to save starting one for each. */
public final class Several {
  private Several() {}

  public static void main(String[] args) throws Exception {
    for (String name : args) {
      Class.forName(name).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
  }
}
