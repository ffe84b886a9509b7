"""What a proposal does to the learnings: the values of its `action`."""

ADD = "add"
UPDATE = "update"
REINFORCE = "reinforce"
RETIRE = "retire"

NEW_WORDING = (ADD, UPDATE)  # these write a note of their own
