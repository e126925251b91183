"""What a deletion means in an index of passages: whole documents, and nothing less."""

from ..errors import InputError
from ..search.commit import Commit
from ..search.filters import Node
from ..search.whole import named_ids, of_documents, parents, without_passages


def whole_documents_only(state: Commit, filter: Node) -> Node:
    """A filter for the documents to delete; or an error, if it would take a part of one."""
    if named := set(named_ids(filter)):
        documents = parents(state, of_documents(list(named)))
        if passages := parents(state, ("in", "id", list(named - set(documents)))):
            raise InputError(f"an id is a passage of {passages[0]!r}; delete its document instead")
        filter = without_passages(filter, named)
    doomed = of_documents(parents(state, filter))
    if parts := parents(state, ("and", [doomed, ("not", filter)])):
        raise InputError(
            f"the filter passes only some passages of {parts[0]!r}, and a document is deleted whole"
            " or not at all; delete it by its id"
        )
    return doomed
