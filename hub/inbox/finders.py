"""Who found a capture's lesson, if it was not the person who captured it."""

from hub.inbox.record import Capture

AGENT = "agent"  # in its session; its quote of the user still has to be found
SCAN = "scan"  # in a transcript, with no language model
MODEL = "model"  # in a transcript, by a language model


def finder_of(capture: Capture) -> str | None:
    if capture.get("found_by") in (AGENT, SCAN, MODEL):
        return capture["found_by"]
    if "found_by" in capture or "said" in capture:
        return AGENT  # someone else's wording, from a program that Chain does not know
    # Version 0.1.0 did not mark the turns that it scanned.
    if capture.get("story") and "client" in capture and "User: " in capture.get("excerpt", ""):
        return SCAN
    return None
