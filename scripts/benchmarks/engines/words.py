"""Chinese words, for every engine that is given the same tokens."""

import rjieba


def cut(text: str) -> list[str]:
    """The text's words."""
    return [word for word in rjieba.cut(text.lower()) if word[0].isalnum()]
