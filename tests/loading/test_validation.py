"""Airflow's classes turn down here what they turn down there, and nothing else."""

import json
from datetime import UTC, datetime

import pytest
from helpers import CONFORMANCE

from airtime.analysis.subject import Subject
from airtime.common.errors import AirtimeError
from airtime.loading.catalogue import spellings, validation
from airtime.loading.parse import Parse
from airtime.loading.sandbox.guard import reading
from airtime.loading.source import DagFile
from airtime.loading.unknown import Unknown
from airtime.versions import AIRFLOW_2, AIRFLOW_3, VERSIONS

FOLDER = CONFORMANCE / "loading" / "arguments"
NOW = datetime(2024, 1, 10, tzinfo=UTC)
RECORDED = [
    pytest.param(version, case, loads, id=f"{version.name}-{case}")
    for version in VERSIONS
    for case, loads in json.loads((FOLDER / f"{version.name}.json").read_text())["loads"].items()
]


def is_refused(version, case):
    source = f"{(FOLDER / 'head.py').read_text()}\nmade = {case}\n"
    problem = Subject(DagFile(source)).loaded(version, NOW).problem
    return bool(problem and problem.certain)


@pytest.mark.parametrize(("version", "case", "loads"), RECORDED)
def test_an_argument_is_refused_where_airflow_refuses_it(version, case, loads):
    assert is_refused(version, case) != loads


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stand_in_is_never_at_fault(version):
    with reading(Parse(version, NOW)):
        value = Unknown("settings")
        validation.check_dag({"dag_id": "a", "catchup": value, "tags": f"{value}!"})
        validation.check_dag({str.__str__(value): value})
        validation.check_operator("BashOperator", "BashOperator", {str.__str__(value): value})
        validation.check_group(f"raw.{value}", {"tooltip": value})
        validation.check_task_call(lambda a, b: None, [value], {})
        with pytest.raises(AirtimeError, match="without its argument b"):
            validation.check_task_call(lambda a, b: None, [1], {})
        with pytest.raises(AirtimeError, match="no dots"):
            validation.check_group("raw.orders", {})


def test_an_attribute_that_is_gone():
    with reading(Parse(AIRFLOW_2, NOW)):
        spellings.check_attribute("DAG", "schedule_interval")
    with reading(Parse(AIRFLOW_3, NOW)):
        spellings.check_attribute("BashOperator", "append_env")
        spellings.check_attribute("BashOperator", "retries")
        spellings.check_attribute("SomeProvidersOperator", "anything")
        with pytest.raises(AttributeError, match="DAG has no attribute schedule_interval"):
            spellings.check_attribute("DAG", "schedule_interval")


def test_what_is_known_of_airflows_own_operators():
    with reading(Parse(AIRFLOW_3, NOW)):
        assert "BaseSensorOperator" in spellings.bases_of("FileSensor")
        assert "BaseBranchOperator" in spellings.bases_of("LatestOnlyOperator")
        stored = spellings.stored_arguments("ApprovalOperator")
    assert {"subject", "retries"} <= stored
    assert not {"defaults", "ignore_downstream_trigger_rules"} & stored
