"""What each setting is called and what it means, for the Settings page and the manual.

The manual gives only a meaning's first sentence, so that has to stand alone. A model's keys share one entry.
"""

from typing import NamedTuple

from hub.delivery.block import MOST_BYTES


class SettingWords(NamedTuple):
    label: str
    meaning: str


SETTING_WORDS = {
    "brainPipeline.reflectEveryMinutes": SettingWords(
        "Process the inbox every … minutes",
        "How often a running hub makes proposals; 0 is never. It never approves or deletes. Fractions are allowed.",
    ),
    "brainPipeline.autoTriage": SettingWords(
        "Automatic inbox cleanup",
        "Runs Clean up & continue when you open Pipeline. What it removes can be restored.",
    ),
    "brainPipeline.scanTranscripts": SettingWords(
        "Scan transcripts",
        "Captures standing rules from linked projects' sessions. "
        "It runs on the schedule, and when you review in a terminal.",
    ),
    "capture.askAgents": SettingWords(
        "Ask agents to capture",
        "Tells agents to capture what should hold in later sessions. "
        "Each is told once a session, and what it captures waits for your review.",
    ),
    "delivery.maxPerCall": SettingWords(
        "Learnings per prompt or tool call",
        "The most learnings for one prompt or tool call. Guards do not count.",
    ),
    "delivery.maxPerSession": SettingWords(
        "Learnings per session",
        "The most learnings for one session. Each is shown once.",
    ),
    "delivery.sessionStartBytes": SettingWords(
        "Bytes at the start of a session",
        f"A session's budget for rules with no scope. Memory shows which do not fit. At most {MOST_BYTES:,} are used.",
    ),
    "modelOverrides.findLessons": SettingWords(
        "Find lessons",
        "An optional model that reads transcripts. It is sent what you typed in linked projects, with the agent's "
        "commands, edits and words around each turn; secrets are masked. "
        "Once it is set, the schedule sends the last 30 days' turns without asking again.",
    ),
    "modelOverrides.draftRule": SettingWords(
        "Reword rules",
        "An optional model that rewords rules. It turns a story into one rule, which you review beside your own words.",
    ),
    "modelOverrides.classifyIssue": SettingWords(
        "Classify mistakes",
        "An optional model that classifies mistakes. Without one, Chain judges locally.",
    ),
    "prompt": SettingWords(
        "Your own rewording instructions",
        "Words that replace the built-in instructions for rewording. Leave this empty to use those.",
    ),
    "advanced.experimentalEngine": SettingWords(
        "Experimental Engine",
        "Allows the schedule and the bulk actions. Those are Process inbox, Clean up & continue and Approve all "
        "low-risk. Reviewing and restoring work without it.",
    ),
    "globalFiles": SettingWords(
        "Global instruction files",
        "The only files that the global destination may write. Give one on each line.",
    ),
    "maxExcerptChars": SettingWords(
        "Characters in an excerpt",
        "How much of a transcript is kept as evidence; 0 keeps none.",
    ),
    "audit.instructionFileBytes": SettingWords(
        "Bytes in an instruction file",
        "The audit reports an instruction file that is larger.",
    ),
    "team.publicUrl": SettingWords(
        "Public address",
        "A team hub's address behind a proxy.",
    ),
    "team.capturesPerMinute": SettingWords(
        "Captures a minute",
        "What one token may send; 0 is no limit.",
    ),
}
