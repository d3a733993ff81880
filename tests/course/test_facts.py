import pytest

from airtime.course import facts


@pytest.mark.parametrize("script", ["exit 0; load x", "false && load x", "true || load x"])
def test_a_command_that_the_shell_never_reaches_is_no_call(script):
    assert facts.calls("load", script) == []
    assert facts.calls("load", f"load y; {script}") == ["load y"]
