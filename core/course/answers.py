"""A teacher's pasted list: on each line a name and an answer link, of which only settings count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from core.course.homework import Homework, read_token
from core.data.sources import Source, source_of
from core.errors import Refusal
from core.recipe import Recipe

MOST_ANSWERS = 100
MOST_CHARACTERS = 2_000_000
LONGEST_NAME = 80
_LINK = re.compile(
    r"(?:https?://|\b[\w.:-]{1,255}/\w{1,40}\?)"  # its start
    r"(?:[^\s<>\"]*?homework=[\w-]+(?=[,;|])|[^\s<>\"]+)"  # up to the next cell, or a space
)
_AROUND = " \t,;:|\"'<>()[]"  # a name, or a link


@dataclass(frozen=True)
class Answer:
    line: int
    name: str
    work: tuple[Source, Recipe] | None  # None if the line is bad
    note: str = ""  # why it is, or what else the teacher should know


def link_parts(link: str) -> tuple[str, dict[str, str]]:
    """The page that a link names, and its query. Nothing is ever fetched."""
    try:
        parts = urlsplit(link.strip().replace("&amp;", "&"))
    except ValueError as error:
        raise Refusal("The link is not a web address.") from error
    return parts.path.rstrip("/").rpartition("/")[2], dict(parse_qsl(parts.query))


def read_challenge(link: str) -> tuple[str, Homework]:
    """A challenge link's page, and the challenge."""
    page, query = link_parts(link)
    if "homework" not in query:
        raise Refusal("That is not a challenge link. Make one under a trainer's Homework tab.")
    return page, read_token(query["homework"])


def read_answers(text: str, challenge: str) -> list[Answer]:
    if len(text) > MOST_CHARACTERS:
        raise Refusal(f"The answers can have up to {MOST_CHARACTERS:,} characters.")
    entries = list(islice(_entries(text), 2 * MOST_ANSWERS + 1))
    if len(entries) > 2 * MOST_ANSWERS or sum(bool(link) for *_, link in entries) > MOST_ANSWERS:
        raise Refusal(
            f"Up to {MOST_ANSWERS} answers are marked at once. Paste the rest afterwards."
        )
    if len(entries) > 1 and not entries[0][1] and not entries[-1][2]:
        raise Refusal(
            "The names seem to come below their links. Put each beside its link, or above."
        )
    answers = []
    for line, name, link in entries:
        try:
            answers.append(Answer(line, name, *_work(link, challenge)))
        except Refusal as refusal:
            answers.append(Answer(line, name, None, str(refusal)))
    return answers


def _entries(text: str) -> Iterator[tuple[int, str, str]]:
    """Line, name and link. A name may also stand alone on the line before its link."""
    alone: tuple[int, str, str] | None = None
    for number, line in enumerate(text.splitlines(), start=1):
        beside = (" ".join(part.strip(_AROUND).lstrip(". ").split()) for part in _LINK.split(line))
        name = next(filter(None, beside), "")[:LONGEST_NAME]
        links = [link.rstrip(f"{_AROUND}.") for link in _LINK.findall(line)]
        if alone and name:
            yield alone
        if links:
            yield from ((number, name or (alone[1] if alone else ""), link) for link in links)
        if name or links:
            alone = None if links else (number, name, "")
    if alone:
        yield alone


def _work(link: str, challenge: str) -> tuple[tuple[Source, Recipe], str]:
    if not link:
        raise Refusal("This line has no link.")
    (page, query), (wanted_page, wanted) = link_parts(link), link_parts(challenge)
    if (page, query.get("data")) != (wanted_page, wanted.get("data")):
        raise Refusal("This link is for another page or other data.")
    try:
        read_token(query.get("homework", ""))
    except Refusal as refusal:  # what was lost may be settings
        raise Refusal("This link was cut short, or is no answer link.") from refusal
    homework = read_token(wanted["homework"])
    source, spec = homework.source, homework.source.spec
    offered = {name: query[name] for name in Recipe.offered(spec.traits) if name in query}
    recipe, complaints = spec.presets_for()["Default"].follow(offered)
    options, more = spec.options().follow(query)
    for complaint in complaints + more:
        raise Refusal(complaint.partition(" It was reset")[0])
    same = query.get("homework") == wanted["homework"]
    note = "" if same else "It was made for another challenge, and is judged by yours."
    return (source if source.table_id else source_of(source.kind, options), recipe), note
