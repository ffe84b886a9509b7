"""What `chain doctor` says about the configured models. It asks none of them anything."""

from hub.home.diagnosis import Diagnosis
from hub.home.paths import Home
from hub.llm.asking import last_failure
from hub.llm.models import JOBS, Model, ModelFailed, configured_model, describe


def model_diagnoses(home: Home) -> list[Diagnosis]:
    models = (configured_model(home, job) for job in JOBS)
    return [_diagnose(home, model) for model in models if model]


def _diagnose(home: Home, model: Model) -> Diagnosis:
    subject = f"{model.job} model"
    try:
        way = describe(model)
    except ModelFailed as failure:
        return Diagnosis(subject, "warning", failure.cause, failure.remedy)
    if failed := last_failure(home, model):
        detail = f"{model.name} failed at {failed.get('at')}. {failed.get('cause')}"
        return Diagnosis(subject, "warning", detail, str(failed.get("remedy")))
    return Diagnosis(subject, "ok", way)
