"""Which columns of a table of items would hold links, if a given key were the id."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from fedkg.graph import words
from fedkg.graph.options import ReadOptions
from fedkg.graph.tables.evidence import Evidence, Fit
from fedkg.graph.tables.header import Header
from fedkg.graph.tables.items import PREREQUISITE, LinkColumn
from fedkg.graph.tables.keys import Key, merged_share
from fedkg.graph.tables.link_columns import called_links, link_columns, other_kind

_MARK = re.compile(r"pre-?req\w*(\(s\))?\.? ?:|先修课程?[:：]", re.IGNORECASE)


class LinkSearch:
    def __init__(self, evidence: Evidence, options: ReadOptions, given: Sequence[int]) -> None:
        """`given` are the columns of the id, if a mapping names them."""
        header = evidence.header
        self.header, self.evidence, self.options = header, evidence, options
        named = [column for reference in options.links for column in header.columns(reference)]
        columns = [at for at in named or called_links(header) if at not in given]
        self.called = [link for column in columns for link in link_columns(header, column)]
        self.taken = [*columns, *(link.column for link in self.called)]
        self.taken += [link.label for link in self.called if link.label is not None]
        self._fits: dict[Key, dict[LinkColumn, Fit]] = {}

    def fits(self, key: Key) -> dict[LinkColumn, Fit]:
        """The columns that are called links, and those that plainly refer to `key`."""
        if key not in self._fits:
            header, evidence = self.header, self.evidence
            called = [link for link in self.called if not other_kind(header, link.column, key.columns[-1])]
            fits = {link: evidence.fit(key, link) for link in self._scoped(key, called)}
            if not self.options.links:
                sure = self.evident(key).items()
                fits |= {
                    link: fit
                    for link, fit in sure
                    if fit.lists or not evidence.names_by_chance(key, link.column)
                }
            self._fits[key] = fits
        return self._fits[key]

    def evident(self, key: Key) -> dict[LinkColumn, Fit]:
        header, evidence = self.header, self.evidence
        facts = header.matching(*words.FACTS["level"], *words.FACTS["type"], *words.LABEL[:2], *words.ID[:2])
        columns = [at for at in evidence.used if at not in (*key.columns, *self.taken, *facts)]
        columns = [at for at in columns if evidence.could_be_links(key, at)]
        links = [
            next(link_columns(header, at)) for at in columns if not other_kind(header, at, key.columns[-1])
        ]
        fits = {link: evidence.fit(key, link, quickly=True) for link in self._scoped(key, links)}
        described = header.matching(*words.FACTS["description"])
        found = {
            link: fit for link, fit in fits.items() if fit.speaks_for_itself and link.column not in described
        }
        if found and not any(header.cells):
            found |= {link: fit for link, fit in fits.items() if fit.pure == fit.cells > 0}
        if not any(link.relation == PREREQUISITE for link in self.called):
            for column in columns:
                if sum(1 for text in evidence.texts(column) if _MARK.search(text)) > 1:
                    link = LinkColumn(column, PREREQUISITE, inward=True, marked=True)
                    fit = evidence.fit(key, link)
                    found |= {link: fit} if fit.listed else {}
        return found

    def _scoped(self, key: Key, links: Sequence[LinkColumn]) -> Iterator[LinkColumn]:
        """Where the id is a subject and a number, a link may be such a pair of columns too."""
        subjects = set(self.evidence.texts(key.columns[0])) if key.columns[1:] else set()
        others = [at for at in self.header.used if subjects and at not in key.columns]
        scopes = [at for at in others if _share(self.header.values(at), subjects) > 0.5]
        for link in links:
            if link.column not in scopes:
                yield replace(link, scope=link.column - 1) if link.column - 1 in scopes else link

    def of_other_kinds(self, key: Key) -> Iterator[LinkColumn]:
        header, evidence = self.header, self.evidence
        free = [at for at in evidence.used if at not in key.columns]
        columns = [at for at in free if at in self.taken] if self.options.links else free
        kinds = {at: kind for at in columns if (kind := other_kind(header, at, key.columns[-1]))}
        for column, kind in kinds.items():
            # Another id of the item itself, such as its number in some other system.
            is_alias = (
                len(evidence.rows) > 10
                and evidence.distinct(Key((column,))) == 1
                and not re.match(words.OTHER_KIND, kind)
            )
            if not self.options.links and (is_alias or _holds_words_for_yes(header, column)):
                continue
            link = replace(next(link_columns(header, column)), kind=kind)
            if link.label is not None and merged_share(evidence.texts(column), evidence.texts(link.label)):
                names = evidence.texts(link.label)
                scopes = (at for at in [*kinds, *free] if at not in (column, link.label))
                coarse = (at for at in scopes if len(set(evidence.texts(at))) < len(set(names)))
                apart = (at for at in coarse if not merged_share(evidence.ids(Key((at, column))), names))
                link = replace(link, scope=next(apart, None))
            yield link


def _share(values: Sequence[str], among: Set[str]) -> float:
    return sum(value in among for value in values) / max(1, len(values))


def _holds_words_for_yes(header: Header, column: int) -> bool:
    return any(value.casefold() in ("yes", "true", "是") for value in header.values(column))
