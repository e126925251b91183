package lucenebm25.store;

/** The names of the fields that every index has. The first three are Anserini's. */
public final class Layout {
  public static final String ID = "id";
  public static final String CONTENTS = "contents";
  public static final String RAW = "raw";
  public static final String PARENT = "parent";

  /** The number of the batch that a document was added in. */
  public static final String BATCH = "meta.batch";

  private Layout() {}

  public static String lengthField(String field) {
    return "length." + field;
  }
}
