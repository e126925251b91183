"""Compare our rankings with those of another system, and explain the differences."""
