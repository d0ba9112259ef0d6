"""Fills a report's template, and embeds its plots."""

import base64
import io
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def embedded(picture: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


_TEMPLATES = Environment(
    loader=PackageLoader("api.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["embedded"] = embedded


def render_page(template_name: str, **values: object) -> str:
    """Fill a template. Those that extend base.html need `title` and `simulated`."""
    return _TEMPLATES.get_template(template_name).render(values)


def as_data_uri(figure: "Figure") -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150, bbox_inches="tight")
    return embedded(picture.getvalue())
