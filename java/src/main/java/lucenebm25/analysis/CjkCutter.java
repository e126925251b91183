package lucenebm25.analysis;

/** The former home of {@link ChineseWords#isCjk}, until its callers have moved. */
public final class CjkCutter {
  private CjkCutter() {}

  public static boolean isCjk(int code) {
    return ChineseWords.isCjk(code);
  }
}
