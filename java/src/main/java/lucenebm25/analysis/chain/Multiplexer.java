package lucenebm25.analysis.chain;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.miscellaneous.ConditionalTokenFilter;
import org.apache.lucene.analysis.miscellaneous.RemoveDuplicatesTokenFilter;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;

/** The servers' {@code multiplexer}: repeats each token, once for every branch of filters. */
final class Multiplexer extends TokenFilter {
  private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
  private final int branches;
  private int branch;
  private State token;

  private Multiplexer(TokenStream in, int branches) {
    super(in);
    this.branches = branches;
  }

  /** Python has turned each branch, such as "lowercase, porter_stem", into a list of steps. */
  static UnaryOperator<TokenStream> of(Step step, Chain before) {
    List<UnaryOperator<TokenStream>> branches = new ArrayList<>();
    if (step.flag("preserve_original", true)) {
      branches.add(in -> in);
    }
    for (Object branch : step.items("filters")) {
      branches.add(before.branch((List<?>) branch));
    }
    return in -> {
      Multiplexer copies = new Multiplexer(in, branches.size());
      TokenStream out = copies;
      for (int i = 0; i < branches.size(); i++) {
        int own = i;
        out =
            new ConditionalTokenFilter(out, branches.get(i)) {
              @Override
              protected boolean shouldFilter() {
                return copies.branch == own;
              }
            };
      }
      return new RemoveDuplicatesTokenFilter(out);
    };
  }

  @Override
  public boolean incrementToken() throws IOException {
    if (++branch < branches) {
      restoreState(token);
      step.setPositionIncrement(0);
      return true;
    }
    branch = 0;
    boolean found = input.incrementToken();
    token = found ? captureState() : token;
    return found;
  }

  @Override
  public void reset() throws IOException {
    super.reset();
    branch = branches - 1;
  }
}
