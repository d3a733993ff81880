"""What Pythons differ on. tests/site/test_same_reports.py gives these files to the site's too."""

import pytest
from samples import NOW, differences

import airtime


@pytest.mark.parametrize(("text", "said"), differences().values(), ids=differences())
def test_a_file_is_read_as_python_3_11_reads_it(text, said):
    assert said in " ".join(str(airtime.explain(text, now=NOW)).split())
