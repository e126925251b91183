package lucenebm25;

/** Steps through UTF-8 that Python wrote, and that is therefore valid. */
final class Utf8 {
  private Utf8() {}

  static int width(byte lead) {
    return lead >= 0 ? 1 : Integer.numberOfLeadingZeros(~lead << 24);
  }

  static int codePoint(byte[] text, int at) {
    int width = width(text[at]);
    int code = width == 1 ? text[at] : text[at] & 0x7f >> width;
    for (int i = 1; i < width; i++) {
      code = code << 6 | text[at + i] & 0x3f;
    }
    return code;
  }
}
