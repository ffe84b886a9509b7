"""Reads the cause out of a provider's error message, where neither an HTTP status nor an exit status tells it."""

import re

from hub.llm.models import ModelFailed

_TOO_LONG = (
    r"context[ _](?:length|size|window|limit)|maximum model length|max_model_len"
    r"|(?:prompt|input|request|payload|entity)(?: is)?[ _]too[ _](?:long|large)"
    r"|input token count.{0,40}exceeds|exceeded the \d+ output token|max_output_tokens"
)
_NO_CREDIT = (
    r"insufficient[ _](?:quota|balance|credits?|funds)|credit balance|(?:out of|no|more) credits"
    r"|payment required|billing_hard_limit|credits are depleted"
)
# OpenAI says this of an empty balance. Google says it of a rate limit, and then adds one of the second pattern's words.
_BILLING = r"check your plan and billing"
_PASSES = r"resource_exhausted|retry in|rate-limits"


def lasting_failure(who: str, complaint: str, said: str) -> ModelFailed | None:
    """Return the failure that sending the same again would not cure, if `complaint` names one. `said` is shown."""
    complaint = complaint.lower()
    if re.search(_TOO_LONG, complaint):
        return too_long(who, said)
    billing = re.search(_BILLING, complaint) and not re.search(_PASSES, complaint)
    if billing or re.search(_NO_CREDIT, complaint):
        return no_credit(who, said)
    return None


def too_long(who: str, said: str) -> ModelFailed:
    return ModelFailed("too_long", f"{who} cannot take this much text", "Use a model with a larger context.", said)


def no_credit(who: str, said: str) -> ModelFailed:
    return ModelFailed("no_credit", f"{who} reports an empty balance", "Add credit, or use another model.", said)
