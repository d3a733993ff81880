"""Assets and datasets, conditions on them, and @asset."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from airtime.common.errors import AirtimeError
from airtime.loading.parse import current
from airtime.loading.standins.dag import DAG
from airtime.loading.standins.operators import PythonOperator
from airtime.loading.standins.timetables import Timetable
from airtime.loading.unknown import Unknown, mark_in
from airtime.model import assets as model

DAG_ARGUMENTS = {"is_paused_upon_creation", "dag_display_name", "description", "params", "tags"}


class BaseAsset:
    """`_airtime` is None for what airtime cannot follow, such as an alias."""

    _airtime: model.Condition | None = None

    def __and__(self, other: Any) -> "BaseAsset":
        return AssetAll(self, other)

    def __or__(self, other: Any) -> "BaseAsset":
        return AssetAny(self, other)


class Asset(BaseAsset):
    def __init__(self, name: Any = None, uri: Any = None, **options: Any) -> None:
        if name is None and uri is None:
            raise AirtimeError("An asset needs a name or a URI.")
        self.name = uri if name is None else name
        self.uri = _normalised(name if uri is None else uri)
        self.extra = options.get("extra")
        if not mark_in([self.name, self.uri]) and not options.get("watchers"):
            self._airtime = _asset(str(self.name), self.uri)

    @staticmethod
    def ref(*, name: Any = None, uri: Any = None) -> BaseAsset:
        reference = BaseAsset()
        if not mark_in([name, uri]):
            reference._airtime = _asset(name, uri)
        return reference


class Dataset(Asset):
    """Airflow 3 still has this name for an Asset."""

    def __init__(self, uri: Any = None, extra: Any = None, **options: Any) -> None:
        super().__init__(uri=uri, extra=extra, **options)


class AssetAlias(BaseAsset):
    def __init__(self, name: Any = None, **_: object) -> None:
        self.name = name


class AssetAll(BaseAsset):
    needs_all = True

    def __init__(self, *parts: Any) -> None:
        if any(type(part) is str and not mark_in(part) for part in parts):
            raise AirtimeError("A schedule that is a list can hold only assets, and no strings.")
        known = tuple(filter(None, map(condition_of, parts)))
        if len(known) == len(parts):
            self._airtime = known[0] if len(known) == 1 else model.Several(self.needs_all, known)


class AssetAny(AssetAll):
    needs_all = False


def _asset(name: str | None, uri: str | None) -> model.Asset:
    """A URI is an id, and so it may be shown. Its login or its query may not."""
    has_more = isinstance(uri, str) and ("@" in uri or "?" in uri)
    return model.Asset(name, uri, current().secrets.cover(uri) if uri and has_more else None)


def condition_of(value: Any) -> model.Condition | None:
    if isinstance(value, list | tuple | set):
        value = AssetAll(*value)
    return value._airtime if isinstance(value, BaseAsset) else None


def _normalised(uri: Any) -> Any:
    """Airflow takes s3://shop/sales/ and S3://shop/sales for one asset."""
    if mark_in(uri):
        return uri
    if not str(uri).strip():
        raise AirtimeError("An asset's URI cannot be empty.")
    parts = urlsplit(str(uri))
    if parts.scheme == "airflow":
        raise AirtimeError("An asset's URI cannot begin with airflow://, which is reserved.")
    if not parts.scheme or parts.scheme.startswith("x-"):
        return str(uri)
    keeps_user = current().version.asset_uris_keep_their_user and not parts.password
    host = parts.netloc if keeps_user else parts.netloc.rpartition("@")[2]
    query = urlencode(sorted(parse_qsl(parts.query)))
    return urlunsplit((parts.scheme, host, parts.path.rstrip("/") or "/", query, ""))


class AssetOrTimeSchedule(Timetable):
    """A timetable whose DAG also runs when its assets are updated."""

    def __init__(self, *, timetable: Timetable, assets: Any = None, datasets: Any = None) -> None:
        self.timetable, self.assets = timetable, datasets if assets is None else assets


def time_part(schedule: Any) -> Any:
    """The schedule, without any assets that it waits for as well."""
    return schedule.timetable if isinstance(schedule, AssetOrTimeSchedule) else schedule


class AssetDecorator:
    """@asset makes an asset, and a DAG of the same name, whose one task updates it."""

    def __call__(self, *, schedule: Any, **given: Any) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            name = given.get("name") or function.__name__
            made = Asset(name, given.get("uri"))
            _make_dag(name, function, schedule, [made], given)
            return made

        return decorate

    def multi(self, *, schedule: Any, outlets: Any, **given: Any) -> Callable[[Any], Any]:
        def decorate(function: Any) -> Any:
            _make_dag(function.__name__, function, schedule, outlets, given)
            return AssetAll(*outlets) if isinstance(outlets, list | tuple) else Unknown("outlets")

        return decorate


def _make_dag(name: str, function: Any, schedule: Any, outlets: Any, given: dict[str, Any]) -> None:
    options = {key: value for key, value in given.items() if key in DAG_ARGUMENTS}
    with DAG(given.get("dag_id") or name, schedule=schedule, catchup=False, **options):
        PythonOperator(task_id=function.__name__, python_callable=function, outlets=outlets)


asset = AssetDecorator()
