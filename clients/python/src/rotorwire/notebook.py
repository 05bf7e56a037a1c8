"""The live viewer as the output of a notebook's cell."""
import html
from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """A frame around the viewer at `url`, which needs the daemon's frame key in its query."""

    url: str
    height: int = 480

    def _repr_html_(self) -> str:
        return (f'<iframe src="{html.escape(self.url)}" title="rotorwire" width="100%" '
                f'height="{int(self.height)}" style="border: 0" allow="fullscreen"></iframe>')
