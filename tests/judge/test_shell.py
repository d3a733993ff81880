import pytest

from airtime.judge.shell import calls


@pytest.mark.parametrize(
    ("script", "work"),
    [
        ("cd /data && load 'a'; echo \"done; really\"", ["load a"]),
        ("set -e\nload \\\n  a # purge", ["load a"]),
        ("load --to=b --from a", ["load --from a --to b"]),
        ("load a || alert", ["load a"]),
        ("exit 0; load a", []),
        ("false && load a", []),
        ("true || load a", []),
        ("false || load a", ["load a"]),
        ("load a; exit 1", ["load a", "exit 1"]),
        ("echo $(date) >&2", []),
        ("echo $(purge)", ["echo $(purge)"]),
        ("echo purge | sh", ["sh"]),
        ("echo a > prices.csv", ["echo a > prices.csv"]),
        ("sleep 5; sleep 3600", ["sleep 3600"]),
        ("echo 'never closed", ["echo 'never closed"]),
    ],
)
def test_the_work_in_a_script(script, work):
    assert [call.spelling for call in calls(script) if not call.is_harmless] == work
