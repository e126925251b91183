package lucenebm25.analysis.chain;

import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.ar.ArabicStemFilter;
import org.apache.lucene.analysis.bg.BulgarianStemFilter;
import org.apache.lucene.analysis.bn.BengaliStemFilter;
import org.apache.lucene.analysis.br.BrazilianStemFilter;
import org.apache.lucene.analysis.ckb.SoraniStemFilter;
import org.apache.lucene.analysis.cz.CzechStemFilter;
import org.apache.lucene.analysis.de.GermanLightStemFilter;
import org.apache.lucene.analysis.de.GermanMinimalStemFilter;
import org.apache.lucene.analysis.el.GreekStemFilter;
import org.apache.lucene.analysis.en.EnglishMinimalStemFilter;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.KStemFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.es.SpanishLightStemFilter;
import org.apache.lucene.analysis.es.SpanishPluralStemFilter;
import org.apache.lucene.analysis.fa.PersianStemFilter;
import org.apache.lucene.analysis.fi.FinnishLightStemFilter;
import org.apache.lucene.analysis.fr.FrenchLightStemFilter;
import org.apache.lucene.analysis.fr.FrenchMinimalStemFilter;
import org.apache.lucene.analysis.gl.GalicianMinimalStemFilter;
import org.apache.lucene.analysis.gl.GalicianStemFilter;
import org.apache.lucene.analysis.hi.HindiStemFilter;
import org.apache.lucene.analysis.hu.HungarianLightStemFilter;
import org.apache.lucene.analysis.id.IndonesianStemFilter;
import org.apache.lucene.analysis.it.ItalianLightStemFilter;
import org.apache.lucene.analysis.lv.LatvianStemFilter;
import org.apache.lucene.analysis.no.NorwegianLightStemFilter;
import org.apache.lucene.analysis.no.NorwegianMinimalStemFilter;
import org.apache.lucene.analysis.pt.PortugueseLightStemFilter;
import org.apache.lucene.analysis.pt.PortugueseMinimalStemFilter;
import org.apache.lucene.analysis.pt.PortugueseStemFilter;
import org.apache.lucene.analysis.ru.RussianLightStemFilter;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.sv.SwedishLightStemFilter;

/** The languages of the servers' {@code stemmer} and {@code snowball} filters. */
final class Stemmers {
  private Stemmers() {}

  /** The servers take both "light_german" and "lightGerman". */
  static UnaryOperator<TokenStream> of(String language) {
    return switch (language.toLowerCase(Locale.ROOT).replace("_", "")) {
      case "arabic" -> ArabicStemFilter::new;
      case "bengali" -> BengaliStemFilter::new;
      case "brazilian" -> BrazilianStemFilter::new;
      case "bulgarian" -> BulgarianStemFilter::new;
      case "czech" -> CzechStemFilter::new;
      case "english", "porter" -> PorterStemFilter::new;
      case "porter2" -> snowball("english");
      case "lightenglish", "kstem" -> KStemFilter::new;
      case "minimalenglish" -> EnglishMinimalStemFilter::new;
      case "possessiveenglish" -> EnglishPossessiveFilter::new;
      case "lightfinnish", "lightfinish" -> FinnishLightStemFilter::new;
      case "lightfrench" -> FrenchLightStemFilter::new;
      case "minimalfrench" -> FrenchMinimalStemFilter::new;
      case "galician" -> GalicianStemFilter::new;
      case "minimalgalician" -> GalicianMinimalStemFilter::new;
      case "german2" -> snowball("german");
      case "lightgerman" -> GermanLightStemFilter::new;
      case "minimalgerman" -> GermanMinimalStemFilter::new;
      case "greek" -> GreekStemFilter::new;
      case "hindi" -> HindiStemFilter::new;
      case "lighthungarian" -> HungarianLightStemFilter::new;
      case "indonesian" -> IndonesianStemFilter::new;
      case "lightitalian" -> ItalianLightStemFilter::new;
      case "latvian" -> LatvianStemFilter::new;
      case "lightnorwegian" -> NorwegianLightStemFilter::new;
      case "minimalnorwegian" -> NorwegianMinimalStemFilter::new;
      case "lightnynorsk" -> in -> new NorwegianLightStemFilter(in, NYNORSK);
      case "minimalnynorsk" -> in -> new NorwegianMinimalStemFilter(in, NYNORSK);
      case "persian" -> PersianStemFilter::new;
      case "lightportuguese" -> PortugueseLightStemFilter::new;
      case "minimalportuguese" -> PortugueseMinimalStemFilter::new;
      case "portugueserslp" -> PortugueseStemFilter::new;
      case "lightrussian" -> RussianLightStemFilter::new;
      case "sorani" -> SoraniStemFilter::new;
      case "lightspanish" -> SpanishLightStemFilter::new;
      case "spanishplural" -> SpanishPluralStemFilter::new;
      case "lightswedish" -> SwedishLightStemFilter::new;
      default -> snowball(language);
    };
  }

  /** NorwegianLightStemmer's flag, whose class is not public. */
  private static final int NYNORSK = 2;

  static UnaryOperator<TokenStream> snowball(String language) {
    String lower = language.toLowerCase(Locale.ROOT);
    String name =
        lower.isEmpty() ? "" : Character.toUpperCase(lower.charAt(0)) + lower.substring(1);
    if (Stemmers.class.getResource("/org/tartarus/snowball/ext/" + name + "Stemmer.class")
        == null) {
      throw new UnsupportedOperationException("lucene-bm25 has no stemmer '" + language + "'");
    }
    return in -> new SnowballFilter(in, name);
  }
}
