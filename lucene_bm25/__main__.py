"""`python -m lucene_bm25` is the `lucene-bm25` command."""

from .cli import main

if __name__ == "__main__":
    main()
