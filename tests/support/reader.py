"""A scripted model that reads transcripts: it answers from the turns that it is sent."""

import json


class Reader:
    """`lessons` maps words that a user may type to the entries to give for them, less `turn` and `quote`.

    In `same` and `conflicts`, a rule's text stands for its id, and a list of texts for the first that exists.
    """

    def __init__(self, endpoint):
        self.endpoint, self.lessons = endpoint, {}
        endpoint.replies = [self.answer]

    def finds(self, words, rule, **fields):
        self.lessons.setdefault(words, []).append({"quote": words, "rule": rule} | fields)

    @property
    def asked(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.endpoint.requests]

    @property
    def sent(self):
        return [turn["user"] for question in self.asked for turn in question["turns"]]

    def answer(self):
        question, entries = self.asked[-1], []
        ids = {rule["rule"]: rule["id"] for rule in question["known"]}
        for turn in question["turns"]:
            for lesson in (one for words, some in self.lessons.items() if words in turn["user"] for one in some):
                same, conflict = (_first(ids, lesson.get(name)) for name in ("same", "conflicts"))
                named = {"same": same, "conflicts": [conflict]}
                entries.append({"id": f"n{len(entries)}", "turn": turn["turn"], "reach": "project"} | lesson | named)
                ids.setdefault(lesson["rule"], entries[-1]["id"])
        return {"lessons": entries}


def _first(ids, texts):
    return next((ids[text] for text in (texts if isinstance(texts, list) else [texts]) if text in ids), "")
