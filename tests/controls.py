"""Finding the controls and the text of a widget."""

import ipywidgets as w


def inside(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


def control(widget, label):
    return next(part for part in inside(widget) if getattr(part, "description", None) == label)


def page(widget):
    return " ".join(part.value for part in inside(widget) if isinstance(part, w.HTML))
