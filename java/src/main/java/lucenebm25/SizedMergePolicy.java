package lucenebm25;

import java.io.IOException;
import org.apache.lucene.index.FilterMergePolicy;
import org.apache.lucene.index.MergePolicy;
import org.apache.lucene.index.MergeTrigger;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.TieredMergePolicy;

/**
 * Lucene's tiered policy, for small and large segments apart. Over all of them it would answer a
 * handful of one-document segments by merging the large ones, and a small change would wait.
 */
final class SizedMergePolicy extends FilterMergePolicy {
  private static final long SMALL_BYTES = 2 << 20;

  private final MergePolicy forSmall =
      new TieredMergePolicy().setSegmentsPerTier(5).setFloorSegmentMB(0.1);

  SizedMergePolicy() {
    super(new TieredMergePolicy().setSegmentsPerTier(20));
  }

  @Override
  public MergeSpecification findMerges(MergeTrigger trigger, SegmentInfos all, MergeContext context)
      throws IOException {
    SegmentInfos small = new SegmentInfos(all.getIndexCreatedVersionMajor());
    SegmentInfos large = new SegmentInfos(all.getIndexCreatedVersionMajor());
    for (SegmentCommitInfo segment : all) {
      (segment.sizeInBytes() < SMALL_BYTES ? small : large).add(segment);
    }
    // Lucene asks again after each merge.
    MergeSpecification merges = forSmall.findMerges(trigger, small, context);
    return merges != null ? merges : in.findMerges(trigger, large, context);
  }
}
