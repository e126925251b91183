package lucenebm25.util;

/** Steps through UTF-8 that Python wrote, and that is therefore valid. */
public final class Utf8 {
  private Utf8() {}

  public static int width(byte lead) {
    return lead >= 0 ? 1 : Integer.numberOfLeadingZeros(~lead << 24);
  }

  public static int codePoint(byte[] text, int at) {
    int width = width(text[at]);
    if (width == 1) {
      return text[at];
    }
    int code = (text[at] & 0x7f >> width) << 6 | text[at + 1] & 0x3f;
    code = width > 2 ? code << 6 | text[at + 2] & 0x3f : code;
    return width > 3 ? code << 6 | text[at + 3] & 0x3f : code;
  }
}
