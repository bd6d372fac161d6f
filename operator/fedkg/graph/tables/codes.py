"""Course codes such as "CS 101", "MATH20A" and "Ma 5/105 abc", and how prose refers to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

CODE = re.compile(
    r"(?P<subject>[A-Za-z][A-Za-z&]{0,11}(?:[ /][A-Z&]{1,8}){0,2})(?P<joint>[ .\-_]?)"
    r"(?P<number>\d+(?:/\d+)?)(?:(?P<ending>[A-Za-z]{1,3})| (?P<parts>[a-z]{1,4}))?(?=\.?$|\.? |[:+：（(])"
)
_NUMBER = re.compile(
    r"(?<![\d.])(\d+)(?:([A-Za-z]{1,3})| ([a-d]{1,4}|x))?(?![A-Za-z\d]|\.\d)"
    r"(?! ?[%+]|[ -](?i:credit|hour|unit|point|year|semester|level|course|of))|(?<=[A-Za-z]\.)(\d+)"
)
_MARK = re.compile(r" [A-Z]$")
"""A letter before the number, as in "STAT C100", is kept as the end of the subject."""
_TITLE_WORD = re.compile(r"\b([A-Z][a-z]{2,30}) [A-Z]?$")
_WORDS_BEFORE = re.compile(r"(?:[A-Za-z&]+ ){0,2}[A-Za-z&]+(?=[ .\-_]?$)")
_NO_SUBJECT = {
    "SAT",
    "ACT",
    "GPA",
    "TOEFL",
    "IELTS",
    "ALEKS",
    "AP",
    "IB",
    "OF",
    "IN",
    "THE",
    "LEAST",
    "GRADE",
}
_ALSO_WORDS = {"a", "as", "at", "be", "in", "is", "it", "me", "of", "on", "to", "the", "any", "for"}


class Codes:
    """The codes among a table's ids."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._entities: defaultdict[tuple[str, str], list[tuple[re.Match[str], str]]] = defaultdict(list)
        self._subjects: dict[str, str] = {}
        self._digits: set[int] = set()
        joints: Counter[str] = Counter()
        for name, entity in names.items():
            if code := CODE.match(name):
                joints[code["joint"]] += 1
                for subject in code["subject"].split("/"):
                    self._subjects[_plain(subject)] = subject
                    for number in code["number"].split("/"):
                        self._entities[_plain(subject), number.lstrip("0")].append((code, entity))
                        self._digits.add(len(number))
        self.are_usual = joints.total() > len(names) / 2
        self._joints = {joint for joint, uses in joints.items() if uses >= joints.total() / 20}
        self._joint = max(joints, key=joints.__getitem__, default=" ")
        self._spaced = any(" " in subject for subject in self._subjects.values())

    def subject_ending(self, text: str) -> str:
        """The known subject with which `text` ends, if any."""
        words = before[0].split() if (before := _WORDS_BEFORE.search(text[-40:])) else []
        endings = (" ".join(words[start:]) for start in range(len(words)))
        known = (
            ending for ending in endings if _plain(ending) in self._subjects and ending not in _ALSO_WORDS
        )
        return self._subjects.get(_plain(next(known, "")), "")

    def scan(self, phrase: str, subjects: list[str], earlier: Sequence[str]) -> Iterator[tuple[str, bool]]:
        """Each course in a phrase, and whether it is listed.

        A bare number takes the last code's `subjects`, which this updates. `earlier` are subjects that
        stand right before the phrase, as in "Ae/ME 101".
        """
        start = 0
        for found in _NUMBER.finditer(phrase):
            before, start = phrase[start : found.start()], found.end()
            number, ending, parts = found[1] or found[4], found[2] or "", found[3] or ""
            stated = self._subject(before)
            if subjects and re.fullmatch(r" ?[A-Z]", before) and _plain(stated) not in self._subjects:
                stated = f"{_MARK.sub('', subjects[-1])} {stated}"
            if not stated and (word := _TITLE_WORD.search(before)):
                # "Mathematics 53 or 54" are no courses of the row's own subject.
                stated = "" if before[-1].isupper() else self._spelled_out(word[1], number, ending)
                subjects.clear()
            if stated:
                subjects[:] = [*earlier, stated]
            elif re.search(r"\w", before):
                continue
            listed = next(filter(None, (self._find(each, number, ending or parts) for each in subjects)), [])
            yield from ((entity, True) for entity in listed)
            is_like_others = len(number) in self._digits and (stated or start == len(phrase))
            if not listed and subjects and (is_like_others or (stated and phrase == f"{stated} {number}")):
                own = before[len(before.rstrip(" .-_")) :]
                is_usual = (stated and own in self._joints) or re.search(r"\b[A-Z]$", before)
                joint = own if is_usual else self._joint
                yield f"{subjects[0]}{joint}{number}{ending}", False

    def _subject(self, before: str) -> str:
        whole = before.strip(" .-_")
        if re.fullmatch(
            r"[A-Z&]+( [A-Z&]+)?" if self._spaced else "[A-Z&]+", whole
        ) and _NO_SUBJECT.isdisjoint(whole.split()):
            return self._subjects.get(_plain(whole), whole)
        last = re.search(r"(?<![A-Za-z])[A-Z][A-Z&]{1,7}$", whole)
        return self.subject_ending(before) or (last[0] if last and last[0] not in _NO_SUBJECT else "")

    def _spelled_out(self, word: str, number: str, ending: str) -> str:
        """The subject with which the word starts, if it has such a course."""
        starts = (_plain(word[:end]) for end in range(min(len(word), 12), 2, -1))
        return next((self._subjects[start] for start in starts if self._find(start, number, ending)), "")

    def _find(self, subject: str, number: str, ending: str) -> list[str]:
        """An ending makes another course, as in 101L. Small letters may be a course's terms, as in 1 abc."""
        found = self._entities.get((_plain(subject), number.lstrip("0")), [])
        if same := [
            each for code, each in found if (code["ending"] or code["parts"] or "").lower() == ending.lower()
        ]:
            return same[:1]
        in_terms = [(code["parts"] or "", each) for code, each in found if not code["ending"]]
        if not re.fullmatch("[a-d]*", ending):
            return []
        sharing = [each for parts, each in in_terms if set(parts) & set(ending)]
        return sharing or [each for _, each in in_terms[:1]]


def subject_of(id_: str) -> str:
    """Of a code whose number is long enough to be told from a count."""
    code = CODE.match(id_)
    if not code or len(code["number"]) < 3:
        return ""
    return code["subject"] if code["joint"] else _MARK.sub("", code["subject"])


def _plain(subject: str) -> str:
    return subject.replace(" ", "").casefold()
