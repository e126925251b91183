"""The MCP server, as a process of its own, driven by the SDK's client."""

import asyncio
import json
import os
import sys

import pytest
from support import library

import lucene_bm25 as lb

pytestmark = pytest.mark.frameworks

MANUAL = "# Pumps\n" + "Filler goes here. " * 40 + "\n## Seals\nReplace the **gasket** yearly.\n"


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


def talk(server, conversation):
    async def connected():
        async with library("mcp").Client(server) as client:
            await conversation(Agent(client))

    asyncio.run(connected())


def test_a_whole_conversation(write, tmp_path):
    library("semantic_text_splitter")
    docs = write("docs/plant/pumps.md", MANUAL).parents[1]
    write("docs/退货.txt", "封面\f七天之内可以退货，运费由卖家承担。")
    index = lb.Index.build(docs, tmp_path / "index", passages=200)

    async def conversation(agent):
        tools = (await agent.client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
            ["search", "read_document", "read_passages", "list_filters"], True
        )
        found = await agent("search", query='gasket (27" -filler', where={"folder": "plant"})
        (hit,) = found["hits"]
        assert (found["total"], hit["citation"]) == (1, "plant/pumps.md, Pumps > Seals")
        assert hit["snippet"] == "## Seals Replace the **gasket** yearly."
        piece = await agent("read_document", id=hit["id"], start=hit["start"], length=8)
        assert piece["text"] == "## Seals"
        around = (await agent("read_passages", id=hit["id"]))["passages"]
        assert [each["metadata"]["headings"] for each in around] == [["Pumps"], ["Pumps", "Seals"]]

        text, start = "", 0
        while start is not None:
            piece = await agent("read_document", id=hit["document"], start=start, length=300)
            text, start = text + piece["text"], piece["next_start"]
        assert text == MANUAL.strip()

        (hit,) = (await agent("search", query="运费"))["hits"]
        assert (hit["citation"], "**运费**" in hit["snippet"]) == ("退货.txt, page 2", True)

        filters = (await agent("list_filters"))["filters"]
        assert [each["value"] for each in filters["type"]["commonest"]] == ["md", "txt"]
        assert "date" in filters["modified"]["kinds"]
        assert (await agent("search", query="", where={"type": "txt"}))["total"] == 2

        assert "it has 'type'" in await agent.refusal("search", query="x", where={"tpye": "md"})
        assert "$like" in await agent.refusal("search", query="x", where={"type": {"$like": "m"}})
        assert "50" in await agent.refusal("search", query="x", k=10_000)
        assert "no document" in await agent.refusal("read_document", id="../index/write.lock")

        write("docs/new.md", "turbine")
        (docs / "退货.txt").unlink()
        index.sync(docs)
        hits = (await agent("search", query="turbine 运费"))["hits"]
        assert [hit["document"] for hit in hits] == ["new.md"]

    command = ["-m", "lucene_bm25", "mcp", str(index.path)]
    with index:
        process = library("mcp").StdioServerParameters(
            command=sys.executable, args=command, env=dict(os.environ)
        )
        talk(process, conversation)


@pytest.mark.parametrize("store", [True, False])
def test_answers_are_bounded_whatever_the_index_holds(store):
    library("mcp")
    from lucene_bm25.integrations.mcp import mcp_server

    text = "hay " * 50_000 + "needle " + "hay " * 50_000
    record = {"id": "a", "title": "t " * 9_000, "text": text, "tags": ["x" * 99] * 999}
    record |= {f"key{number}": "v" * 250 for number in range(300)}

    async def conversation(agent):
        found = await agent("search", query="needle")
        assert len(json.dumps(found)) < 6_000
        assert len(json.dumps(await agent("list_filters"))) < 20_000
        if not store:
            assert "does not store" in await agent.refusal("read_document", id="a")
            return
        piece = await agent("read_document", id="a", start=found["hits"][0]["start"], length=300)
        assert "needle" in piece["text"]
        assert "use read_document" in await agent.refusal("read_passages", id="a")

    with lb.Index.build([record], store=store) as index:
        talk(mcp_server(index), conversation)
