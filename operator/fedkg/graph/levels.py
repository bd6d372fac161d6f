"""Grades, ages, years and terms as people write them, as numbers in the same order."""

import re
import unicodedata
from functools import lru_cache

_LONGEST = 60
_NAMED = {
    r"pre-?k(?:indergarten)?|pk|pre-?school|nursery": -1,
    r"kindergarten|kg?|reception|幼儿园|学前": 0,
    r"elementary(?: school)?|primary(?: school)?|小学": 3.5,
    r"middle(?: school)?|junior high(?: school)?|初中": 8,
    r"(?:senior )?high school|hs|secondary(?: school)?|高中": 11,
    r"freshman": 13,
    r"sophomore": 14,
    r"junior": 15,
    r"senior": 16,
    r"undergraduate|undergrad|bachelor'?s?|ug|本科|大学": 14.5,
    r"(?:post)?graduate|grad|master'?s?|pg|研究生|硕士": 17.5,
    r"doctoral|phd|博士": 20,
    r"beginner|introductory|basic|foundation|easy|初级|入门|基础": 1,
    r"intermediate|medium|中级|进阶": 2,
    r"advanced|hard|高级": 3,
}
"""Stages that stand in for a number. A number beside one, as in "Primary 4", says more."""
_BELOW_FIRST_GRADE = re.compile("|".join(f"(?<![a-z])({words})(?![a-z])" for words in list(_NAMED)[:2]))
_NUMBER_WORDS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
        "i ii iii iv v vi vii viii ix x xi xii",
        "一 二 三 四 五 六 七 八 九 十 十一 十二",
    )
    for number, word in enumerate(words.split(), 1)
}
_YEARS_BEFORE = {"初": 6, "高": 9, "大": 12, "研": 16}
_SEASONS = {"winter": 0.0, "spring": 0.25, "summer": 0.5, "fall": 0.75, "autumn": 0.75}
_SEASONS |= dict(zip("冬春夏秋", _SEASONS.values(), strict=False))
_NUMBER = r"\d+(?:\.\d+)?"
_TERM = re.compile(
    r"(?<![a-z])(?:term|semester|sem|quarter|trimester|[stq]) ?(\d)\b"
    r"|(\d)(?:st|nd|rd|th)? ?(?:term|semester|学期)(?! ?\d)"
)
_CALENDAR_YEAR = 1900


@lru_cache(maxsize=4096)
def level_of(text: str) -> float | None:
    """ "Grade 3" is 3, "K" 0, "9-12" 10.5, "七年级下" 7.5 and "Year 2, term 2" 2.25."""
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if re.fullmatch(r"-?\d+([.]\d+|,\d)?", text):
        return float(text.replace(",", "."))
    text = re.sub(r"[a-z]+|十[一二]|.", lambda word: str(_NUMBER_WORDS.get(word[0], word[0])), text)
    text = re.sub(r"([初高大研])[中学]?(\d)", lambda year: str(_YEARS_BEFORE[year[1]] + int(year[2])), text)
    term = _TERM.search(text)
    rest = _TERM.sub(" ", text)
    numbers = [float(number) for number in re.findall(_NUMBER, rest)]
    numbers += [-1.0 if stage[1] else 0.0 for stage in _BELOW_FIRST_GRADE.finditer(rest)]
    numbers = numbers or _stages(rest)
    if not numbers:
        return float(term[1] or term[2]) if term else None
    dated = max(numbers) > _CALENDAR_YEAR
    year = next(n for n in numbers if n > _CALENDAR_YEAR) if dated else (min(numbers) + max(numbers)) / 2
    if term:
        return year + (int(term[1] or term[2]) - 1) / 4
    season = next((share for name, share in _SEASONS.items() if name in text), None)
    if season is not None:
        # A calendar year starts in winter, and a year of study in autumn.
        return year + (season if dated else (season + 0.25) % 1)
    return year + 0.5 * ("下" in text)


def _stages(text: str) -> list[float]:
    found = []
    for words, level in _NAMED.items():
        text, count = re.subn(f"(?<![a-z])(?:{words})(?![a-z])", " ", text)
        found += [float(level)] * count
    return found
