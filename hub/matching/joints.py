"""How a command is joined to the next. A line break counts as `THEN`."""

AND, OR, THEN, PIPE, BACKGROUND = "&&", "||", ";", "|", "&"
