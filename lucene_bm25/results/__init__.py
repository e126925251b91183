"""What searches return: hits, rankings and runs."""
