"""A table's items, and which of them a cell mentions, in a list or in prose."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from fedkg.graph.tables.codes import CODE, Codes
from fedkg.graph.tables.lists import SEPARATOR, is_nothing, split_around, unwrapped
from fedkg.graph.text import clean, shape

_TOKEN = re.compile(r"\d+(?:[.\-]\d+)*|[a-z]+|[^\W\d_]|[+#,;|、]")
_JOINING = re.compile(
    r"((?i:\b(?:and|or|either|both|plus)\b)|以及|或者|[和或及与與]|等(?=$|[\W课相基])| [&+-] |(?<=\d)[&+]"
    r"""|[/:：()（）\[\]{}《》〈〉“”"。]|\.(?= |$))"""
)
_FILLER = re.compile(
    r"^(?:(?:prior|previous|successful|satisfactory|a|basic|working|some) )*"
    r"(?:(?:completion|knowledge|understanding|one) of|familiarity with|(?:must have )?(?:completed|passed)) "
    r"|^(?:建议|需要?|要求|应)?(?:已?(?:学过|修完|修读|学习|掌握|完成)|先修|具备)"
    r"| (?:is |are )?(?:required|recommended|with a (?:minimum )?grade.*)$"
    r"|的?(?:相关)?(?:课程|基础知识|基本知识|知识|基础)$",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:consent|permission|approval|standing|equivalents?|instructor|placement|admission|enrol+ment|none"
    r"|concurrent(?:ly)?|recommended|required|experience|familiarity|knowledge of|credits"
    r"|complet(?:ed|ion)|must|should)\b"
    r"|同意|许可|具备|[.。]$",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    r"(?P<before>\bpre-?req\w*(?:\(s\))?(?: ?(?:or|/|and) ?co-?req\w*(?:\(s\))?)?\.?|先修课程?(?:要求)?[:：])"
    r"|(?P<beside>\bco-?req\w*(?:\(s\))?\.?)"
    r"|(?P<other>\b(?:anti-?req|exclusion|preclu|incompatib|not open|not for|cross-?listed|same as|formerly"
    r"|no credit|credit (?:is|will|may|can) ?not|(?:may|can|must) ?not|students who have|equivalent to))"
    r"|(?P<exception>\b(?:except|excluding|other than|not(?= (?-i:[A-Z]{2}))) (?:[^;.)]|\.\d)*)"
    r"|(?P<stop>(?<=[\w)]{2})\.\s+(?=[A-Z])|。)",
    re.IGNORECASE,
)
_REMARK = re.compile(r"[(（][^(（]*[)）]$")
"""Prose calls "Orchestra II (Symphonic)" by its first words."""
_NO_NUMBERS = {"0", "0.0", "-1"}
"""What databases write for no id."""
_LONGEST_NAME = 120
_MOST_WORDS = 8


class Kind(Enum):
    ID = auto()
    LABEL = auto()
    UNLISTED_ID = auto()
    NAME = auto()
    """Words that may be the name of something unlisted."""
    PROSE = auto()


class Mention(NamedTuple):
    text: str
    """The entity, or else the words that were left over."""
    kind: Kind

    @property
    def is_listed(self) -> bool:
        return self.kind in (Kind.ID, Kind.LABEL)


def clauses(cell: str, *, marked_only: bool) -> Iterator[tuple[str, str]]:
    """The parts of a note on requisites, each with its role: "before", "beside" or "other".

    With `marked_only`, as in a description, a sentence counts only if it says "Prerequisite" or the like.
    """
    usual = "other" if marked_only else ""
    role, start = usual, 0
    for mark in _CLAUSE.finditer(cell):
        if mark.lastgroup == "exception":
            yield from [(role, cell[start : mark.start()]), ("other", mark[0])]
            start = mark.end()
        elif mark.lastgroup != "stop" or role != usual:
            yield role, cell[start : mark.start()]
            role, start = usual if mark.lastgroup == "stop" else str(mark.lastgroup), mark.end()
    yield role, cell[start:]


class Catalogue:
    """Finds items by `names`, or by a label that no other has, whatever the letter case and punctuation."""

    def __init__(self, names: Mapping[str, str], labels: Mapping[str, str] | None = None) -> None:
        self._names, self._labels = names, labels or {}

    @cached_property
    def codes(self) -> Codes:
        return Codes(self._names)

    @cached_property
    def numbered(self) -> bool:
        return self._share(r"[\d.]+") > 0.5

    @cached_property
    def named(self) -> bool:
        """Its ids are words, not codes or numbers."""
        return not self.codes.are_usual and self._share(r"\S*\d\S*") <= 0.5

    def _share(self, pattern: str) -> float:
        return sum(1 for name in self._names if re.fullmatch(pattern, name)) / max(1, len(self._names))

    @cached_property
    def _loose(self) -> dict[str, Mention | None]:
        labels = self._labels.items()
        by_label = self._index((_REMARK.sub("", label), entity, Kind.LABEL) for entity, label in labels)
        by_label |= self._index((label, entity, Kind.LABEL) for entity, label in labels)
        return by_label | self._index((name, entity, Kind.ID) for name, entity in self._names.items())

    def _index(self, entries: Iterable[tuple[str, str, Kind]]) -> dict[str, Mention | None]:
        index: dict[str, Mention | None] = {}
        for name, entity, kind in entries:
            if key := self._key(name):
                mention = Mention(entity, kind)
                index[key] = mention if index.get(key, mention) == mention else None
        return index

    @cached_property
    def _shapes(self) -> set[str]:
        return set() if self.named else {each for each in map(shape, self._names) if "9" in each}

    @cached_property
    def _whole_numbers(self) -> bool:
        return self._share(r"\d+(\.0)?") == 1

    def _key(self, name: str) -> str:
        key = " ".join(_TOKEN.findall(unicodedata.normalize("NFKC", name).casefold()))
        # pandas writes 7 as 7.0 in a column with gaps.
        return key.removesuffix(".0") if self._whole_numbers else key

    def find(self, name: str) -> Mention | None:
        entity = self._names.get(name)
        return Mention(entity, Kind.ID) if entity else self._loose.get(self._key(name))

    def mentions(self, cell: str, scope: str = "") -> list[Mention]:
        """`scope` is the subject or course within which a bare number counts."""
        subjects = [scope] if scope else []
        if whole := self._find_within(clean(cell), subjects):
            return [whole]
        text = ";".join(map(clean, unwrapped(cell).splitlines()))
        mentions: list[Mention] = []
        for part in split_around(text, SEPARATOR, self.find):
            if found := self._find_within(part, subjects):
                mentions.append(found)
            elif not is_nothing(part) and part not in _NO_NUMBERS:
                mentions += [
                    each
                    for each in dict.fromkeys(self._in_prose(part, subjects))
                    if each not in mentions[-9:]
                ]
        return mentions

    def _find_within(self, name: str, subjects: list[str]) -> Mention | None:
        found = next(filter(None, (self.find(f"{each} {name}") for each in subjects)), None) if name else None
        if (
            not found
            and (found := self.find(name))
            and found.kind == Kind.ID
            and (code := CODE.search(name.strip(" ()[].")))
        ):
            subjects[:] = [code["subject"]] if self.codes.are_usual else subjects
        return found

    def _in_prose(self, part: str, subjects: list[str]) -> list[Mention]:
        mentions: list[Mention] = []
        earlier: list[str] = []
        for phrase in split_around(part, _JOINING, self.find):
            found = list(self._in_phrase(phrase, subjects, earlier)) if phrase else []
            subject = self.codes.subject_ending(phrase) if f"{phrase}/" in part and not found else ""
            earlier = [*earlier, subject] if subject else []
            if not found and phrase != subject and not is_nothing(phrase):
                found = [*(self._titles_in(phrase) if is_prose(part) else ()), Mention(phrase, Kind.PROSE)]
            mentions += found
        if any(mention.kind != Kind.PROSE for mention in mentions) or not mentions:
            return mentions
        name = part[1:].partition("》")[0] if part.startswith("《") else part
        return [Mention(name, Kind.PROSE if is_prose(name) else Kind.NAME)]

    def _titles_in(self, sentence: str) -> Iterator[Mention]:
        """Names in capitals that stand whole among small words: "French II", but not in "AP French II"."""
        words = sentence.split()
        is_small = [True, *(word.islower() for word in words), True]
        start = 0
        while start < len(words):
            ends = (
                range(min(len(words), start + _MOST_WORDS), start, -1)
                if is_small[start] > is_small[start + 1]
                else ()
            )
            spans = ((end, self.find(" ".join(words[start:end]))) for end in ends if is_small[end + 1])
            start, found = next(((end, each) for end, each in spans if each), (start + 1, None))
            if found and (self.named or found.kind == Kind.LABEL):
                yield found

    def _in_phrase(self, phrase: str, subjects: list[str], earlier: list[str]) -> Iterator[Mention]:
        if not earlier and (
            found := self._find_within(phrase, subjects) or self.find(_FILLER.sub("", phrase))
        ):
            yield found
            return
        if shape(phrase) in self._shapes and re.fullmatch(r"\S+\d \d\S*", phrase):
            yield Mention(phrase, Kind.UNLISTED_ID)  # One code whose subject has a number, as "BUS1 20".
            return
        courses = list(self.codes.scan(phrase, subjects, earlier)) if self.codes.are_usual else []
        pieces = re.split(r"[\s.]+" if self._whole_numbers else r"\s+", phrase)
        listed = [self._find_within(piece, list(subjects)) for piece in pieces]
        shaped = [shape(piece) in self._shapes and piece not in _NO_NUMBERS for piece in pieces]
        if courses and not all(listed):
            yield from (Mention(entity, Kind.ID if known else Kind.UNLISTED_ID) for entity, known in courses)
        elif all(each or like for each, like in zip(listed, shaped, strict=True)) and (
            len(pieces) == 1 or not self.named or not re.search("[A-Za-z] [A-Za-z]", phrase) or "_" in phrase
        ):
            for each, piece in zip(listed, pieces, strict=True):
                yield each or Mention(piece, Kind.UNLISTED_ID)
        elif not self.named:
            # Among words, a short number is a count or a grade, and one after capitals is another code.
            for each, piece, before in zip(listed, pieces, ["", *pieces], strict=False):
                if (
                    each
                    and each.kind == Kind.ID
                    and not re.fullmatch(r"\d{1,3}|\D*", piece)
                    and not before.isupper()
                ):
                    yield from [each, Mention(phrase, Kind.PROSE)]


def is_prose(text: str) -> bool:
    return len(text) > _LONGEST_NAME or bool(_CONDITION.search(text))
