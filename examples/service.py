"""A small search service: uvicorn examples.service:app

It needs FastAPI and uvicorn. Try /search?q=heat+tra, /search?sort=-year and /suggest?q=trnsf.
"""

import json
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.responses import JSONResponse

import lucene_bm25 as lb

PAGE_SIZE = 5

index = lb.Index.build(Path(__file__).with_name("corpus.jsonl"))
app = FastAPI()
Typed = Annotated[str, Query(max_length=200)]


@app.exception_handler(lb.InputError)
@app.exception_handler(json.JSONDecodeError)
def bad_request(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": str(error)}, status_code=400)


@app.get("/search")
def search(
    q: Typed = "", lang: str | None = None, sort: str | None = None, after: str | None = None
) -> dict[str, Any]:
    """A page of hits, counts for a sidebar, and the `after` of the next page."""
    query = q if q.strip() else None
    options = {"syntax": "lenient", "prefix": True, "fuzzy": True}
    hits = index.search(
        query,
        PAGE_SIZE,
        where={"lang": lang} if lang else None,
        sort=sort,
        after=json.loads(after) if after else None,
        **options,
    )
    last = hits[-1] if len(hits) == PAGE_SIZE else None
    return {
        "hits": hits,
        "facets": index.facets(query, ["lang"], ranges={"year": [2020, 2024]}, **options),
        "after": last
        and json.dumps({key: last.get(key) for key in ("id", "score", "rank", "sort")}),
    }


@app.get("/suggest")
def suggest(q: Typed) -> list[str]:
    """What the search box offers while someone types."""
    return index.suggest(q, 5)
