"""A DataFrame whose cells stay text. Importing this file imports pandas, which is slow."""

from typing import Any

import pandas as pd


class Frame(pd.DataFrame):
    """Jupyter would take a cell such as `cp $FROM $TO` for mathematics."""

    @property
    def _constructor(self) -> Any:
        return Frame

    def _repr_html_(self) -> str | None:
        html = super()._repr_html_()  # type: ignore[misc]
        return html and f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
