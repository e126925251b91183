package lucenebm25.store;

/** The names of the fields that every index has. The first two are Anserini's. */
public final class Layout {
  public static final String ID = "id";
  public static final String RAW = "raw";
  public static final String PARENT = "parent";

  private Layout() {}

  public static String lengthField(String field) {
    return "length." + field;
  }
}
