"""The [summary] section of yingping.toml."""

from pydantic import field_validator

from yingping.settings import Section

Lists = tuple[tuple[str, ...], ...]


class SummarySettings(Section):
    nicknames: Lists = ()
    """People, each as a name and then nicknames: `[["吴孟达", "达叔"]]`."""
    themes: Lists = ()
    """Themes of your own, each as a name and then more terms: `[["票价", "太贵", "退票"]]`."""

    @field_validator("nicknames", "themes", mode="before")
    @classmethod
    def _are_lists_of_words(cls, lists: object) -> object:
        def is_words(own: object) -> bool:
            return (
                isinstance(own, list | tuple)
                and bool(own)
                and all(isinstance(word, str) and word.strip() for word in own)
            )

        if not isinstance(lists, list | tuple) or not all(map(is_words, lists)):
            raise ValueError('give a list of words for each, as in [["吴孟达", "达叔"], ["星爷"]]')
        return lists


def by_name(lists: Lists) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for name, *others in lists:
        named.setdefault(name, []).extend(others)
    return named
