"""A building's links after an edit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from twin.building import Building
from twin.fabric import Link
from twin.links.walking import compute_links, sorted_links

Ends = frozenset[int | None]


def with_new_links(before: Building, edited: Building) -> Building:
    """A user's correction of the way between two zones stays, unless the edit changes that way."""
    served, found, found_now = map(by_ends, (before.links, compute_links(before), compute_links(edited)))
    links: list[Link] = []
    for ends in served.keys() | found_now.keys():
        was, now = found.get(ends, []), found_now.get(ends, [])
        is_corrected = set(served.get(ends, [])) != set(was)
        links += served.get(ends, []) if is_corrected and _sizes(was) == _sizes(now) else now
    return replace(edited, links=before.links if set(links) == set(before.links) else sorted_links(links))


def by_ends(links: Iterable[Link]) -> dict[Ends, list[Link]]:
    found = defaultdict(list)
    for link in links:
        found[link.ends].append(link)
    return dict(found)


def _sizes(links: Iterable[Link]) -> list[tuple[str, float]]:
    return sorted((link.kind, link.width_m) for link in links)
