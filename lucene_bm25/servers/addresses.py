"""URLs and index names, checked so that no message repeats a password."""

import re
from urllib.parse import unquote, urlsplit

from ..errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAME_BYTES = 255


def is_url(target: object) -> bool:
    """Whether a target is meant as a server's address and not as a path."""
    return isinstance(target, str) and bool(re.search(r"://|^[^/\\]+:\d+(/|$)", target))


def checked_url(url: str) -> str:
    """The URL with its port spelled out, as the clients want it."""
    try:
        parts = urlsplit(str(url))
        default_port, port = _DEFAULT_PORTS[parts.scheme], parts.port
        has_half_a_login = parts.username is not None and parts.password is None
        is_cut_short = "@" in parts.path or parts.query or parts.fragment
        valid = parts.hostname and not (has_half_a_login or is_cut_short)
    except (ValueError, KeyError):
        valid = False
    if not valid:
        raise InputError(
            "a server's URL has the form http[s]://[USER:PASSWORD@]HOST:PORT, with any / ? # or @"
            " in the password percent-encoded"
        )
    place = parts.netloc if port else f"{parts.netloc.rstrip(':')}:{default_port}"
    return f"{parts.scheme}://{place}{parts.path.rstrip('/')}"


def without_login(url: str) -> str:
    """A checked URL as it may be shown."""
    return re.sub(r"//[^/]*@", "//", url, count=1)


def split_index_url(url: str) -> tuple[str, str]:
    """The server's URL and the index's name, from URL/NAME."""
    whole = checked_url(url)
    if not urlsplit(whole).path:
        raise InputError(f"name the server's index too: {without_login(whole)}/NAME")
    server, _, name = whole.rpartition("/")
    return server, checked_name(unquote(name))


def checked_name(name: str) -> str:
    """A name that stands for exactly one index: never a pattern, a list or an endpoint."""
    if (
        not isinstance(name, str)
        or not re.fullmatch(r'(?![-_+]|\.\.?$)[^\\/*?"<>|,#:\s\x00-\x1f]+', name)
        or name != name.lower()
        or len(name.encode()) > _NAME_BYTES
    ):
        raise InputError(
            f"a server's index name is lower-case text of at most {_NAME_BYTES} bytes that does not"
            ' begin with - _ or + and has no space or any of \\ / * ? " < > | , # :'
        )
    return name
