"""What each key of a review does, for someone who meets it for the first time."""

from collections.abc import Iterable

from hub.cli.display import say_wrapped
from hub.pipeline.review import keys

MEANINGS = {
    keys.APPROVE: "Write the change that is shown. A suggested check is left out.",
    keys.APPROVE_WITH_CHECK: "Write the rule with its suggested check, which stops an agent that would break it.",
    keys.KEEP_BOTH: "Write this rule, and keep the related one too.",
    keys.TAKE_OUT: "Take a rule out of force: replace it, or retire it. It asks first.",
    keys.ADOPT: "Use the rule that your file has already, in place of a second copy.",
    keys.MERGE: "Add no rule, and count this as evidence for the related one.",
    keys.REJECT: "Turn it down. The same lesson is not proposed again.",
    keys.REJECT_WITH_REASON: "Turn it down, and say why.",
    keys.UNDO: "Take back your last decision.",
    keys.EDIT: "Change the rule's words.",
    keys.EDIT_IN_EDITOR: "Change any of its fields in your editor.",
    keys.DRAFT: "Have your model word the rule, and look for a check.",
    keys.EDIT_CHECK: "Write or change the check, and try it on an example.",
    keys.ACCEPT_REACH: "Take what stands under Suggested, which sets where agents get the rule.",
    keys.MOVE: "Choose where it is written: privately, in the repository, or for every project.",
    keys.WHEN: "Name the files or commands for which agents get the rule.",
    keys.SPLIT: "Take apart captures that are not one lesson.",
    keys.LINK: "Link the project, so that its rules can be written.",
    keys.HUB_WIDE: "Have the rule hold in every project.",
    keys.OPEN: "Show all its evidence, and every file in full.",
    keys.SKIP: "Leave it waiting, and go to the next.",
    keys.LEARNINGS: "List the rules that are in force.",
    keys.NOTE: "Type a new lesson.",
    keys.BACK: "Stop. What you have decided is saved, and the rest waits.",
}
_ALSO_WITH_CHECK = {key.upper(): key for key in (keys.KEEP_BOTH, keys.TAKE_OUT, keys.ADOPT)}


def say_legend(offered: Iterable[str]) -> None:
    for key in offered:
        if plain := _ALSO_WITH_CHECK.get(key):
            say_wrapped(f"  {key}  ", f"{MEANINGS[plain]} Accept the suggested check too.")
        else:
            say_wrapped(f"  {key}  ", MEANINGS[key])
