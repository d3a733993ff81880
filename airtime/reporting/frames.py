"""A DataFrame whose cells stay text. Importing this file imports pandas, which is slow."""

from typing import Any

import pandas as pd

from airtime.common.words import printable


class Column(pd.Series):
    @property
    def _constructor(self) -> Any:
        return Column

    def __repr__(self) -> str:
        return printable(super().__repr__())


class Frame(pd.DataFrame):
    """Jupyter would take a cell such as `cp $FROM $TO` for mathematics."""

    @property
    def _constructor(self) -> Any:
        return Frame

    @property
    def _constructor_sliced(self) -> Any:
        return Column

    def __repr__(self) -> str:
        return printable(super().__repr__())

    def _repr_html_(self) -> str | None:
        html = super()._repr_html_()  # type: ignore[misc]
        return html and f'<div class="tex2jax_ignore mathjax_ignore">{printable(html)}</div>'
