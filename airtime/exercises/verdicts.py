"""What a learner is told about a file, and which text that was."""

from dataclasses import dataclass

from airtime.common import markup
from airtime.pictures.picture import Picture

JUDGED = (
    "These are the changes that were checked. If they are not what you see in your file, "
    "run the file first, and then check again."
)


@dataclass(frozen=True, repr=False)
class Verdict:
    """`passed` is None for a file that has not been changed yet."""

    passed: bool | None
    message: str
    picture: Picture | None = None
    changes: str = ""  # the judged text's difference from the starter
    warning: str | None = None  # if the attempt could not be saved

    def __bool__(self) -> bool:
        return bool(self.passed)

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.message, self.warning]))

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        kind = {True: "good", False: "bad", None: "aside"}[self.passed]
        page, text = markup.para(self.message, kind) + markup.para(self.warning, "bad"), repr(self)
        if self.changes:
            page += markup.para(JUDGED, "muted") + markup.diff(self.changes)
            text += f"\n{JUDGED}\n{self.changes}"
        picture = self.picture.html() if self.picture else ""
        return {"text/html": markup.STYLE + markup.plain(page) + picture, "text/plain": text}
