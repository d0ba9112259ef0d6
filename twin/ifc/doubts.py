"""What an import was unsure of, told as one sentence for each kind of doubt."""

from collections import defaultdict
from enum import Enum

from twin.wording import listed


class Doubt(Enum):
    """In the order told: what changes the result most comes first."""

    BROKEN_GEOMETRY = "Spaces whose geometry cannot be read, kept as zones without a shape"
    NO_GEOMETRY = (
        "Spaces with no geometry (body, outline or boundary surfaces), kept as zones without a shape"
    )
    DERIVED_ROOMS = "Storeys whose rooms were derived from the walls, since the model has no spaces"
    BROKEN_ELEMENTS = "Elements whose geometry is missing or cannot be read, left out of the plans"
    UNREADABLE_RECORDS = "Files with missing or unknown records, which were passed over"
    MAP_ORIGINS = "Files with different map origins, laid over each other in their own axes"
    NO_LENGTH_UNIT = "Files that state no length unit, read as metres"
    OUTLINE_ONLY = "Spaces with only an outline, given the height that the file states, if any"
    SHAPE_FROM_PARTS = "Spaces that take their shape from their parts"
    SHAPE_FROM_BOUNDARIES = "Spaces that take their shape from their space boundaries"
    STATED_AREA = "Spaces whose stated floor area is over 10% from their geometry, which was used instead"
    AXIS_ONLY = "Walls with only an axis, given the thickness and height that the file states, or usual ones"
    NO_STOREY = "Spaces in no storey, placed by their floor level where they have one"
    REPEATED_SPACE = "Spaces found in more than one file, counted once"
    BAD_GLOBAL_ID = "Spaces with a missing or repeated GlobalId, given a new one"
    NO_NAME = "Spaces with no name, given a number"
    REPEATED_NAME = "Names shared by several spaces, which only an id or GlobalId tells apart"
    NOT_FLOOR = "Spaces that are kept as zones but not counted as floor"
    RENAMED_STOREY = "Storeys with a missing or repeated name, renamed"
    EMPTY_STOREY = "Storeys with no spaces"
    GARBLED_TEXT = "Files with text that is not UTF-8, so that some letters show as \ufffd"
    OTHER_SCHEMA = "Files in a withdrawn or draft IFC version, read as the nearest current one"


class Doubts:
    def __init__(self) -> None:
        self._subjects: defaultdict[Doubt, list[str]] = defaultdict(list)

    def add(self, doubt: Doubt, *subjects: str) -> None:
        """Notes the spaces, storeys or files that a doubt is about."""
        self._subjects[doubt].extend(subjects)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            f"{doubt.value}: {listed(self._subjects[doubt])}." for doubt in Doubt if self._subjects[doubt]
        )
