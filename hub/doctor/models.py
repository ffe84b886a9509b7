"""What `chain doctor` says about the configured models. It asks none of them anything."""

from hub.home.diagnosis import Check
from hub.home.paths import Home
from hub.llm.asking import last_failure
from hub.llm.models import JOBS, Model, ModelFailed, configured_model, describe


def model_checks(home: Home) -> list[Check]:
    models = (configured_model(home, job) for job in JOBS)
    return [_check(home, model) for model in models if model]


def _check(home: Home, model: Model) -> Check:
    subject = f"{model.job} model"
    try:
        way = describe(model)
    except ModelFailed as failure:
        return Check(subject, "warning", failure.cause, failure.remedy)
    if failed := last_failure(home, model):
        detail = f"{model.name} failed at {failed.get('at')}. {failed.get('cause')}"
        return Check(subject, "warning", detail, str(failed.get("remedy")))
    return Check(subject, "ok", way)
