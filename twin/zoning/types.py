"""What kind of space a zone is, from its name or else its shape."""

import re
import unicodedata
from dataclasses import replace

from twin.building import Building, Zone
from twin.errors import BadInput

# Patterns for lower-case names without accents. The first type that matches wins, so that a
# "platform store" is storage and an "office corridor" a corridor.
_WORDS = {
    "toilet": (
        r"toilet|\bwc\b|\brr\b|rest ?room|wash ?room|lavator|bath|shower|\bbad\b|badezimmer|dusch|"
        r"douche|sanita|\baseo|\bbano|санузел|туалет|ванн|卫生间|厕所|洗手间"
    ),
    "stair": (
        r"(?<!up)(?<!down)stair|\belev(ator)?\b|\blift\b|escalator|trepp|aufzug|escalier|ascenseur|escalera|\btrap\b|"
        r"лестни|лифт|楼梯|电梯"
    ),
    "plant": (
        r"\bplant(?!a|er)|equipment room|\bups\b|\bmech|\belec(?!tronic)|boiler|chiller|\bpump|"
        r"switch ?(room|gear)|substation|\bserver(?!y)|"
        r"\bcomms?\b|\btele\b|riser|shaft|\bfan\b|ventilation|signalling|utility|techni(?!cian)|heiz|"
        r"hausanschluss|meterkast|котельн|机房|设备"
    ),
    "storage": (
        r"storage|\bstor\b|store ?room|stock ?room|\b(cleaner|cleaners'?|goods|platform) store|closet|"
        r"\bjan(itor)?\b|archive|lager|abstell|berging|"
        r"opslag|almacen|кладов|гардероб|仓库|储"
    ),
    "corridor": (
        r"corridor|passage|hallway|walkway|circulation|subway|tunnel|\bramp\b|flur|\bgang\b|diele|"
        r"couloir|pasillo|коридор|走廊|通道"
    ),
    "platform": r"platform|bahnsteig|perron|\bquai\b|\banden\b|платформ|站台",
    "hall": (
        r"\bhall\b|concourse|lobby|foyer|atrium|reception|waiting|galler|galerie|food court|\bgym|"
        r"halle\b|zaal|\bhal\b|vestibulo|холл|вестибюл|大厅|站厅"
    ),
    "entrance": (
        r"entrance|\bentry\b|vestibule|\bvest\b|porch|eingang|windfang|entree|entrada|тамбур|прихож|入口"
    ),
    "shop": (
        r"(?<!work)shop|\bstore\b|retail|kiosk|\bcafe|coffee|baker|\bbar\b|restaurant|pharmac|florist|newsagent|"
        r"market(?!ing)|\bladen\b|winkel|boutique|tienda|магазин|商店|店铺"
    ),
    "meeting": (
        r"meeting|\bteam r(oo)?m|\bconf(erence)?\b|seminar|class ?room|lecture|training|besprech|vergader|reunion|"
        r"переговор|会议"
    ),
    "office": (
        r"office|\bofcr?\b|(?<!drop.)\boff\b|work ?(room|station)|\blab(or|oratory|oratories)?\b|\bstudy\b|"
        r"control room|\badmin|bue?ro\b|kantoor|bureau|oficina|despacho|кабинет|офис|办公"
    ),
    "living": (
        r"living|bed ?room|lounge|dining|kitchen|\bbreak\b|staff room|wohn|schlaf|kinder|kue?che|"
        r"woonkamer|slaapkamer|keuken|chambre|sejour|cuisine|спальн|гостин|кухн|卧室|客厅"
    ),
}
# These say where a room is, and so what it is only when nothing else does: a "cellar corridor" stores nothing.
_STORING_PLACES = r"attic|\bloft\b|cellar|garage|keller|dachboden|гараж"
# The words before it only say whose it is: a "platform supervisor's office" is no platform.
_AN_OFFICE = r"\boffices?\W*$"
_PATTERNS = [
    (kind, re.compile(words))
    for kind, words in (("office", _AN_OFFICE), *_WORDS.items(), ("storage", _STORING_PLACES))
]

ZONE_TYPES = (*_WORDS, "other")


def find_type(name: str) -> str:
    if name.strip().lower() not in ZONE_TYPES:
        raise BadInput(f"There is no zone type {name!r}; use one of {', '.join(ZONE_TYPES)}.")
    return name.strip().lower()


def with_types(building: Building) -> Building:
    """Also leaves what is no floor out of rankings, until the user says otherwise."""
    zones = tuple(
        replace(
            zone,
            type=infer_type(zone, len(building.neighbours[zone.id])),
            excluded=zone.not_floor is not None,
        )
        for zone in building.zones
    )
    return replace(building, zones=zones)


def infer_type(zone: Zone, neighbours: int) -> str:
    for name in (zone.long_name or "", zone.name):
        # Accents go only from Latin letters: "й" is a letter of its own.
        plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.lower()))
        words = re.sub(r"[\d_]+", " ", unicodedata.normalize("NFC", plain))
        if found := next((kind for kind, pattern in _PATTERNS if pattern.search(words)), None):
            return found
    if zone.width_m and zone.length_m and zone.area_m2 and not zone.not_floor and neighbours >= 2:
        if zone.width_m <= 4 and zone.length_m >= 4 * zone.width_m:
            return "corridor"
        if zone.width_m >= 10 and (zone.height_m or 0) >= 4:
            return "hall"
    return "other"
