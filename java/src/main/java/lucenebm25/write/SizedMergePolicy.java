package lucenebm25.write;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.FilterMergePolicy;
import org.apache.lucene.index.MergeTrigger;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.TieredMergePolicy;

/**
 * Lucene's tiered policy, for tiny, small and large segments apart. Over all of them it would
 * answer a handful of one-document segments by merging the large ones, and a small change would
 * wait.
 */
final class SizedMergePolicy extends FilterMergePolicy {
  private record Band(long belowBytes, TieredMergePolicy policy) {
    Band(long belowBytes, int segments) {
      this(belowBytes, new TieredMergePolicy().setSegmentsPerTier(segments));
    }
  }

  private static final double DELETED_PERCENT = 20;
  private static final double MOST_DELETED_PERCENT = 50;

  private final List<Band> bands =
      List.of(new Band(64 << 10, 5), new Band(2 << 20, 12), new Band(Long.MAX_VALUE, 20));

  SizedMergePolicy() {
    super(new TieredMergePolicy());
  }

  /** The merges of one band. Lucene asks again after each merge. */
  @Override
  public MergeSpecification findMerges(MergeTrigger trigger, SegmentInfos all, MergeContext context)
      throws IOException {
    long deleted = 0;
    for (SegmentCommitInfo segment : all) {
      deleted += context.numDeletesToMerge(segment);
    }
    // Deletions gather in recent segments, but distort scores only by their share of the index.
    boolean areFew = 100 * deleted < DELETED_PERCENT * all.totalMaxDoc();
    long least = 0;
    for (Band band : bands) {
      SegmentInfos members = new SegmentInfos(all.getIndexCreatedVersionMajor());
      for (SegmentCommitInfo segment : all) {
        if (least <= segment.sizeInBytes() && segment.sizeInBytes() < band.belowBytes()) {
          members.add(segment);
        }
      }
      band.policy().setDeletesPctAllowed(areFew ? MOST_DELETED_PERCENT : DELETED_PERCENT);
      MergeSpecification merges = band.policy().findMerges(trigger, members, context);
      if (merges != null) {
        return merges;
      }
      least = band.belowBytes();
    }
    return null;
  }
}
