"""A file gets the same report from the site's Python as from this one."""

import json

import pytest
import samples
import website

pytestmark = pytest.mark.slow

AT_A_TIME = 25  # since a cell's output is cut short
REPORTS = """
import airtime, json
from airtime.loading.source import DagFile
reports = {{name: str(airtime.explain(DagFile(text), now={now!r})) for name, text in {texts!r}}}
"""


def printed_by(page, code):
    (worker,) = page.workers
    reply = worker.evaluate(
        """args => new Promise((give) => {
          const send = postMessage;
          self.postMessage = (data) => data.id === -1 || data.crash ? give(data) : send(data);
          dispatchEvent(new MessageEvent("message", {data: {id: -1, name: "run", args}}));
        })""",
        ["samples", code, False],
    )
    (output,) = json.loads(reply["reply"])["value"]
    assert not output.get("error"), output["html"]
    return page.evaluate(
        "it => new DOMParser().parseFromString(it, 'text/html').body.textContent", output["html"]
    )


def test_every_sample_file_gets_the_same_report(learner, host):
    page, texts = website.open_page(learner, host, "your_dag"), list(samples.texts().items())
    here, there = {}, {}
    for first in range(0, len(texts), AT_A_TIME):
        code, names = REPORTS.format(now=samples.NOW, texts=texts[first:][:AT_A_TIME]), {}
        exec(code, names)
        here |= names["reports"]
        there |= json.loads(printed_by(page, f"{code}print(json.dumps(reports))"))
    assert {name: (text, here[name]) for name, text in there.items() if text != here[name]} == {}
    assert len(there) == len(texts)
