package lucenebm25;

import java.util.Map;

/** A map from Python. Its values are null, Boolean, Long, Double, BytesRef, List or Message. */
record Message(Map<String, Object> values) {}
