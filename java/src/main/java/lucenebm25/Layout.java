package lucenebm25;

/** The names of the fields that every index has. The first two are Anserini's. */
final class Layout {
  static final String ID = "id";
  static final String RAW = "raw";
  static final String PARENT = "parent";

  private Layout() {}

  static String lengthField(String field) {
    return "length." + field;
  }
}
