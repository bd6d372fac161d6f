"""Choose a table's id and its columns of links by what they hold, and refuse a choice that fails."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

from fedkg.graph import words
from fedkg.graph.options import ReadOptions, Unclear
from fedkg.graph.tables.evidence import Evidence
from fedkg.graph.tables.facts import find_facts
from fedkg.graph.tables.header import ENOUGH_TO_JUDGE, Header
from fedkg.graph.tables.items import ItemTable, LinkColumn
from fedkg.graph.tables.keys import MOST_MERGED, Key, merged_share
from fedkg.graph.tables.link_columns import FOREIGN_ID
from fedkg.graph.tables.link_search import LinkSearch
from fedkg.graph.tables.table import is_flag

_NEAR = 0.9
"""A key that is referred to nearly as often as the best is as good."""


def find_items(
    header: Header, options: ReadOptions, referred: Set[str] = frozenset(), *, listing: bool = False
) -> ItemTable | None:
    """`referred` are the entities that the links of other tables name. A `listing` gives no links."""
    return _Search(header, options, referred, listing).table()


class _Search:
    def __init__(self, header: Header, options: ReadOptions, referred: Set[str], listing: bool) -> None:
        self.header, self.options, self.referred = header, options, referred
        self.evidence, self.listing = Evidence(header, referred), listing
        self.given = header.columns(options.head) if options.head else ()
        self.links = LinkSearch(self.evidence, options, self.given)
        self.taken = self.links.taken
        self.remarks: list[str] = []

    def table(self) -> ItemTable | None:
        header, evidence = self.header, self.evidence
        keys = evidence.keys(self.taken)
        if self.given:
            keys.insert(0, Key(self.given, evidence.joint(self.given[0]) if self.given[1:] else " "))
        if not keys:
            return None
        key = keys[0] if self.given else self._best(keys)
        if not (any(header.cells) or self.given or self.listing or self._is_plainly_items(key)):
            return None
        links = [] if self.listing else [*self._checked(key, keys), *self.links.of_other_kinds(key)]
        taken = self.taken + [
            at for link in links if not link.marked for at in (link.column, link.label) if at is not None
        ]
        prose = [link.column for link in links if link.marked]
        label = (
            header.column(self.options.label) if self.options.label else evidence.label(key, taken + prose)
        )
        labels = () if label is None or label in key.columns else (label,)
        described = self.options
        if prose and not any(header.cells):
            described = described.over(ReadOptions(description=header.reference(prose[0])))
        facts = find_facts(header, described, [*key.columns, *labels, *taken])
        is_called_id = header.says(key.columns[-1], *words.ID[:2]) or not self.referred.isdisjoint(
            evidence.ids(key)
        )
        if not (links or self.given or is_called_id or (labels and header.says(labels[0], *words.LABEL))):
            return None
        if not self.given and links and evidence.merged(key, taken) > MOST_MERGED:
            raise self._unclear(
                "rows with different names have the same id", key, [], "Make the ids distinct"
            )
        only = header.column(self.options.only)
        if only is None and len(links) == 1 and evidence.distinct(key) < 1:
            flags = [at for at in header.matching(words.FLAG) if header.keys[at] and at not in taken]
            only = next((at for at in flags if is_flag(header.values(at))), None)
        key = replace(key, space=header.id_space(key.columns[-1]))
        links.sort(key=lambda link: link.column)
        return ItemTable(header, key, labels, tuple(links), facts, only=only, remarks=tuple(self.remarks))

    def _best(self, keys: Sequence[Key]) -> Key:
        evidence, header = self.evidence, self.header
        fits = {key: ({} if self.listing else self.links.fits(key)).items() for key in keys}
        # Any figures may seem to name numbered rows, so the columns that are called links choose first.
        for among in (self.taken, evidence.used):
            hits = {key: sum(fit.listed for link, fit in fits[key] if link.column in among) for key in keys}
            if any(hits.values()):
                break
        if not any(hits.values()):
            hits = {key: len(self.referred & set(evidence.ids(key))) for key in keys}
        sound = [key for key in keys if evidence.merged(key, self.taken) <= MOST_MERGED]
        near = [key for key in keys if hits[key] >= _NEAR * max(hits.values())]
        near = [key for key in near if key in sound] or near
        if not any(hits.values()):
            near = (
                [key for key in near if self._is_called_id(key)]
                or [key for key in near if not key.columns[1:]]
                or near
            )
        most = max(map(evidence.distinct, near))
        # Two columns are the id only if together they tell every row apart, or nothing else is referred to.
        whole = [key for key in near if not key.columns[1:] or evidence.distinct(key) == 1] or near
        best = next((key for key in whole if evidence.distinct(key) >= _NEAR * most), whole[0])
        if (
            evidence.catalogue(best).named
            and header.says(best.columns[-1], *words.LABEL)
            and not self.referred
        ):
            # Cells may name items by their labels, where each has an id as well.
            ids = (key for key in sound if self._is_called_id(key) and evidence.distinct(key) >= _NEAR)
            same = (key for key in ids if evidence.distinct(best) > 0.5)
            return next(same, best)
        return best

    def _is_plainly_items(self, key: Key) -> bool:
        """With no header, only descriptions or an item without links tell items from pairs."""
        links = self.links.fits(key)
        has_gaps = any(not all(self.evidence.texts(link.column)) for link in links)
        return any(link.marked for link in links) or (has_gaps and self.evidence.distinct(key) == 1)

    def _is_called_id(self, key: Key) -> bool:
        column = key.columns[-1]
        called = self.header.says(column, *words.ID) or FOREIGN_ID.fullmatch(self.header.names[column])
        return bool(called) and not key.columns[1:]

    def _checked(self, key: Key, keys: Sequence[Key]) -> list[LinkColumn]:
        """Each column of links, by the key that it refers to."""
        header, evidence = self.header, self.evidence
        label = evidence.label(key, self.taken)
        by_label = Key((label,)) if label is not None else key
        same_rows = [
            each for each in keys if each != key and evidence.distinct(each) > evidence.distinct(key) / 2
        ]
        fits = dict(self.links.fits(key))
        if by_label in keys and self._is_called_id(key):
            fits |= {link: fit for link, fit in self.links.fits(by_label).items() if link not in fits}
        repeats = evidence.distinct(key) < _NEAR
        is_pairs = repeats or set(evidence.used) <= {*key.columns, *(link.column for link in fits)}
        links, unsure = [], []
        for link, fit in fits.items():
            by, fit = max(
                [
                    (key, fit),
                    *(
                        (each, evidence.fit(each, link))
                        for each in [by_label, *same_rows]
                        if fit.pure < fit.cells / 2
                    ),
                ],
                key=lambda each: each[1].listed,
            )
            known = evidence.catalogue(by)
            sound = fit.leads_somewhere and (
                by == key or not known.named or fit.listed >= (fit.cells - fit.shaped) / 4
            )
            is_open = by == key and known.named and (is_pairs or fit.pure >= fit.cells / 2)
            lenient = is_open and (
                fit.listed or fit.cells < ENOUGH_TO_JUDGE or not _holds_codes(header, link.column)
            )
            link = replace(
                link,
                by=None if by in (key, by_label) else by,
                open=is_open or bool(self.options.links and not sound),
                single=repeats and not fit.lists,
            )
            if sound or lenient or self.options.links or not (fit.lost or fit.cells > ENOUGH_TO_JUDGE):
                links.append(link)
            else:
                unsure.append(link)
        self._require_sure(key, links, unsure)
        return links

    def _require_sure(self, key: Key, links: list[LinkColumn], unsure: list[LinkColumn]) -> None:
        header, evidence = self.header, self.evidence
        if unsure and (
            not any(link.column in evidence.used for link in links)
            or (
                any(header.says(link.column, words.BEFORE) for link in unsure)
                and not any(link.inward for link in links)
            )
        ):
            cause = "most of its links lead nowhere: they name no id or name that the table lists"
            raise self._unclear(cause, key, unsure, "Add the column that they refer to, or the missing rows")
        self.remarks += [
            f"{header.title(link.column)} is not read, as it names few of the items. See --links"
            for link in unsure
        ]
        if self.options.links or self.links.called:
            return
        if not links and not self.referred and (numbers := list(self.links.evident(key))):
            raise self._unclear("cannot tell whether its numbers are ids of other rows", key, numbers)
        ids = evidence.ids(key)
        others = [at for at in evidence.used if at not in (*key.columns, *(link.column for link in links))]
        if links and any(merged_share(ids, evidence.texts(at)) > MOST_MERGED for at in others):
            raise self._unclear("cannot tell whether a row is an item or a link", key, links)

    def _unclear(self, cause: str, key: Key, links: Sequence[LinkColumn], cure: str = "") -> Unclear:
        header = self.header
        head = "+".join(map(header.reference, key.columns))
        columns = [header.reference(link.column) for link in links]
        cure = f"{cure}, or give a mapping" if cure else "Give a mapping"
        found = f"Taken as the id: {head}." + (f" As links: {', '.join(columns)}." if columns else "")
        proposals = [ReadOptions(head=head, links=columns)] if columns else []
        return Unclear(f"{header.table.place}: {cause}. {cure}.\n{found}", proposals)


def _holds_codes(header: Header, column: int) -> bool:
    values = header.values(column)
    return sum(1 for value in values if re.search(r"\d\d", value)) > len(values) / 2
