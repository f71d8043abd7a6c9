package apps;

/** It knows nothing of the library. */
public final class Bare {
  private Bare() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    Shop.serve(System.getProperty("uri"));
  }
}
