"""The operators that ask a human."""

from datetime import timedelta
from typing import Any

from airtime.common.errors import AirtimeError
from airtime.loading.standins.operators import BaseOperator
from airtime.loading.standins.params import as_field
from airtime.loading.standins.records import OperatorKind
from airtime.loading.standins.results import Later, operators_in
from airtime.loading.unknown import known
from airtime.model.definitions import Prompt

APPROVE, REJECT = "Approve", "Reject"


def _several(value: Any) -> tuple[Any, ...]:
    return (value,) if isinstance(value, str | dict) else tuple(value)


def _as_template(text: Any) -> Any:
    return str(text) if isinstance(text, Later) else text


class HITLOperator(BaseOperator):
    _airtime_kind = OperatorKind(classes=("HITLOperator",))
    options_mapping: dict[str, str] | None = None

    def __init__(
        self,
        *,
        subject: str,
        options: list[str],
        body: str | None = None,
        defaults: str | list[str] | None = None,
        multiple: bool = False,
        params: dict[str, Any] | None = None,
        notifiers: object = None,
        assigned_users: Any = None,
        response_timeout: timedelta | None = None,
        **given: Any,
    ) -> None:
        timeout = response_timeout or given.pop("execution_timeout", None)  # its older spelling
        super().__init__(params=params, **given)
        known("What a human is asked", [options, defaults, assigned_users, timeout])
        users = _several(assigned_users or ())
        if not all(isinstance(user, dict) and "id" in user for user in users):
            raise AirtimeError('assigned_users are written like [{"id": "7", "name": "lead"}].')
        if not isinstance(timeout, timedelta | None):
            raise AirtimeError(f"response_timeout must be a timedelta, not {timeout!r}.")
        prompt = Prompt(
            subject=_as_template(subject),
            body=_as_template(body),
            options=tuple(options),
            defaults=None if defaults is None else _several(defaults),
            multiple=multiple,
            form={name: as_field(value) for name, value in (params or {}).items()},
            assigned_users={user["id"]: user.get("name", user["id"]) for user in users},
            timeout=timeout,
            options_mapping=self.options_mapping or {},
        )
        _check(prompt)
        self._airtime.prompt = prompt
        self.set_upstream(operators_in([subject, body]))


def _check(prompt: Prompt) -> None:
    if not prompt.options:
        raise AirtimeError("options cannot be empty: give the human something to choose.")
    named = {"defaults": prompt.defaults or (), "options_mapping": prompt.options_mapping}
    for name, values in named.items():
        if strays := [value for value in values if value not in prompt.options]:
            raise AirtimeError(f"{name} has {strays[0]!r}, which is not one of the options.")
    if len(prompt.defaults or ()) > 1 and not prompt.multiple:
        raise AirtimeError("defaults can hold only one option, unless multiple=True.")


class ApprovalOperator(HITLOperator):
    _airtime_kind = OperatorKind(classes=("ApprovalOperator", "HITLOperator"))
    APPROVE, REJECT = APPROVE, REJECT

    def __init__(
        self,
        *,
        ignore_downstream_trigger_rules: bool = False,
        fail_on_reject: bool = False,
        **given: Any,
    ) -> None:
        if fixed := given.keys() & {"options", "multiple"}:
            raise AirtimeError(f"ApprovalOperator takes no {fixed.pop()}. Use HITLOperator.")
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules
        self.fail_on_reject = fail_on_reject
        super().__init__(options=[APPROVE, REJECT], **given)


class HITLBranchOperator(HITLOperator):
    _airtime_kind = OperatorKind(classes=("HITLBranchOperator", "HITLOperator"))

    def __init__(self, *, options_mapping: dict[str, str] | None = None, **given: Any) -> None:
        self.options_mapping = options_mapping
        super().__init__(**given)


class HITLEntryOperator(HITLOperator):
    OK = "OK"

    def __init__(self, **given: Any) -> None:
        if "options" not in given:
            given = {"options": [self.OK], "defaults": [self.OK], **given}
        super().__init__(**given)
