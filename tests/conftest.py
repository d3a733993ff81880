import pytest
from hypothesis import settings

from airtime.exercises import progress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "FOLDER", tmp_path / ".airtime-progress")
    monkeypatch.setattr(progress, "WATCHERS", [])


@pytest.fixture(params=["2.11", "3.3"])
def airflow(request):
    return request.param
