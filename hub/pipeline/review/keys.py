"""The keys of a review. Each means one thing, in the terminal and on the page, at every prompt."""

# Deciding. `B`, `T` and `F` also accept the suggested check.
APPROVE = "a"
APPROVE_WITH_CHECK = "c"
KEEP_BOTH = "b"
TAKE_OUT = "t"  # replace or retire: the only key that removes a rule, and it asks first
ADOPT = "f"
MERGE = "v"  # as evidence
REJECT = "r"
REJECT_WITH_REASON = "R"
UNDO = "u"
CONFIRM = "Y"  # no action has this key, so pressing one twice confirms nothing

# Changing the proposal.
EDIT = "e"
EDIT_IN_EDITOR = "E"
DRAFT = "d"  # reword with a model
EDIT_CHECK = "K"
ACCEPT_REACH = "y"
MOVE = "m"
WHEN = "w"
SPLIT = "S"
LINK = "l"
HUB_WIDE = "h"

# Looking around.
OPEN = "o"
SKIP = "s"
LEARNINGS = "L"
NOTE = "n"
HELP = "?"
BACK = "q"
