import pytest
from hypothesis import settings

from airtime.exercises.workspace import workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_workspace(tmp_path):
    workspace.cache_clear()
    workspace().keep_progress_in(tmp_path / ".airtime-progress")


@pytest.fixture(params=["2.11", "3.3"])
def airflow(request):
    return request.param
