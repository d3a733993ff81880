"""A file gets the same report from the site's Python as from this one."""

import json

import pytest
import samples
import website

pytestmark = pytest.mark.slow

REPORTS = """
import airtime, json
from airtime.loading.source import DagFile
reports = {{name: str(airtime.explain(DagFile(text), now={now!r})) for name, text in {texts!r}}}
"""


def test_every_sample_file_gets_the_same_report(learner, host):
    code = REPORTS.format(now=samples.NOW, texts=list(samples.texts().items()))
    page = website.open_page(learner, host, "your_dag")
    here = {}
    exec(code, here)
    (worker,) = page.workers
    reply = worker.evaluate(
        """args => new Promise((give) => {
          const send = postMessage;
          self.postMessage = (data) => data.id === -1 || data.crash ? give(data) : send(data);
          dispatchEvent(new MessageEvent("message", {data: {id: -1, name: "run", args}}));
        })""",
        ["samples", f"{code}print(json.dumps(reports, ensure_ascii=False))", False],
    )
    (output,) = json.loads(reply["reply"])["value"]
    assert not output.get("error"), output["html"]
    text = page.evaluate(
        "it => new DOMParser().parseFromString(it, 'text/html').body.textContent", output["html"]
    )
    assert json.loads(text) == here["reports"]
