"""Every error that the source can raise, read from the source, since no test can provoke them all."""

import ast
from dataclasses import dataclass
from pathlib import Path

import hub

_ROOT = Path(hub.__file__).parent
_KINDS = {"HubError", "Invalid", "Unauthorized", "Forbidden", "NotFound", "Refused", "TooLarge", "Unavailable"}


@dataclass(frozen=True)
class Raised:
    """In its words, `X` stands for whatever is filled in when it is raised."""

    module: str
    code: str
    cause: str
    remedy: str


def errors_in_source():
    for file in sorted(_ROOT.rglob("*.py")):
        text = file.read_text()
        if "hub.errors" in text or "ModelFailed" in text or file.name == "errors.py":
            yield from _errors_in(ast.parse(text), file.relative_to(_ROOT).as_posix())


def _errors_in(tree, module):
    constants = [node for node in tree.body if isinstance(node, ast.Assign)]
    for function in ast.walk(tree):
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        nodes = list(ast.walk(function))
        assignments = constants + [node for node in nodes if isinstance(node, ast.Assign)]
        for call in filter(_makes_an_error, nodes):
            earlier = sorted((each for each in assignments if each.lineno < call.lineno), key=lambda each: each.lineno)
            names = {ast.unparse(each.targets[0]): each.value for each in earlier}
            code, cause, remedy = (_wordings(argument, names) for argument in _words_of(call))
            yield from (Raised(module, code[0], cause[0], wording) for wording in remedy)


def _makes_an_error(node):
    if not isinstance(node, ast.Call) or len(node.args) < 3:
        return False
    return ast.unparse(node.func) in {*_KINDS, "ModelFailed", "_with_status", "super().__init__"}


def _words_of(call):
    return call.args[1:] if ast.unparse(call.func) == "_with_status" else call.args[:3]


def _wordings(node, names):
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts):
            return ["".join(_wordings(part, names)[0] for part in parts)]
        case ast.FormattedValue(value=value):
            return _wordings(value, names)
        case ast.BinOp(left=left, right=right):
            return [one + other for one in _wordings(left, names) for other in _wordings(right, names)]
        case ast.IfExp(body=body, orelse=orelse):
            return _wordings(body, names) + _wordings(orelse, names)
        case ast.Name(id=name) if name in names:
            return _wordings(names[name], {key: value for key, value in names.items() if key != name})
    return ["X"]
