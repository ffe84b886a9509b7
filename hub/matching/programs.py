"""What Chain knows of well-known programs: their subcommands, their options, and the folder that they act on.

The lists are strings of words, split when a program is met, because a hook has no time to build them all.
"""

ANY_PROGRAM = "*"
_PROGRAM_ENDINGS = (".exe", ".cmd", ".bat", ".phar")


class Grammar:
    def __init__(self, subcommands: str, valued: str = "", groups: str = "") -> None:
        self.subcommands = subcommands
        self.valued = valued  # the options before the subcommand that take a value
        self.groups = groups  # `docker image push` is also `docker push`


_CONTAINERS = Grammar(
    "build commit cp create exec images inspect kill login logs ps pull push restart rm rmi run start stop tag",
    valued="-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file",
    groups="builder buildx compose container context image manifest network plugin secret service stack volume",
)
_PIP = Grammar("download freeze install list show uninstall wheel", valued="--python --proxy --log --cache-dir")
_TERRAFORM = Grammar("apply destroy fmt import init output plan refresh show state taint test validate workspace")
# `npm test` is short for `npm run test`, so such words are not listed as subcommands.
_GRAMMARS = {
    "git": Grammar(
        "add am apply archive bisect blame branch checkout cherry-pick clean clone commit config describe diff fetch"
        " filter-branch gc grep help init log ls-files merge mv notes prune pull push rebase reflog remote reset"
        " restore revert rm show stash status submodule switch tag worktree",
        valued="-C -c --git-dir --work-tree --namespace --config-env",
        groups="lfs subtree svn",
    ),
    "npm": Grammar(
        "add audit ci config exec help i info init install link ls outdated pack publish remove rm run uninstall"
        " unpublish update version view",
        valued="--prefix -C -w --workspace --registry --loglevel",
    ),
    "pnpm": Grammar(
        "add audit dlx exec i install link list outdated publish remove rm run up update why",
        valued="-C --dir -F --filter",
        groups="recursive",
    ),
    "pip": _PIP,
    "pip3": _PIP,
    "uv": Grammar("add build init lock pip publish remove run sync tool venv", "--directory --project", groups="pip"),
    "poetry": Grammar("add build install lock publish remove run show update", "-C --directory -P --project"),
    "cargo": Grammar("add bench build check clean clippy doc fix fmt install publish remove run test update", "-C -Z"),
    "go": Grammar("build clean doc env fmt generate get install list mod run test tool vet work", valued="-C"),
    "docker": _CONTAINERS,
    "podman": _CONTAINERS,
    "kubectl": Grammar(
        "annotate apply auth config create delete describe diff drain edit exec explain get label logs patch replace"
        " rollout run scale set",
        valued="-n --namespace --context --cluster --kubeconfig --user -s --server",
    ),
    "helm": Grammar("delete diff install lint rollback template uninstall upgrade", "-n --namespace --kube-context"),
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
}
_FOLDER_OPTIONS = {
    "git": "-C --work-tree",
    "make": "-C --directory",
    "gmake": "-C --directory",
    "patch": "-d --directory",
    "ninja": "-C",
    "just": "-d --working-directory",
    "npm": "--prefix -C",
    "pnpm": "-C --dir",
    "yarn": "--cwd",
    "bun": "--cwd",
    "uv": "--directory",
    "poetry": "-C --directory",
    "composer": "-d --working-dir",
    "cargo": "-C",
    "go": "-C",
    "gradle": "-p --project-dir",
    "gradlew": "-p --project-dir",
    "terraform": "-chdir",
    "tofu": "-chdir",
    "env": "-C --chdir",
    "sudo": "-D --chdir",
}
_MOST_FOLDER_OPTIONS = 8
# Here `-race` or `-delete` is one option, not several.
_WHOLE_OPTIONS = (
    "go find terraform tofu packer java javac mvn mvnw gradle gradlew gcc g++ cc clang swift swiftc xcodebuild xcrun"
    " ffmpeg openssl dotnet msbuild cmake sqlite3 pwsh powershell"
)
# What follows one of these letters in the same word is its value.
_VALUE_LETTERS = {"git commit": "mFCcuSt", "git push": "o", "git log": "SGn", "git clean": "e", "pytest": "kmprW"}
_SAME_OPTIONS = {"rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"}}


def program(word: str) -> str:
    """Return the program's name without its folder, or an ending such as `.exe`."""
    name = word.rpartition("/")[2]
    return name.rpartition(".")[0] if name.endswith(_PROGRAM_ENDINGS) else name


def command_programs(words: list[str]) -> list[str]:
    """Return the names under which the patterns that a command may fit are filed."""
    return [program(words[0]), ANY_PROGRAM]


def option_name(word: str) -> str:
    return word.partition("=")[0] if word.startswith("--") else word


def is_option(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def is_subcommand(name: str, word: str) -> bool:
    return name in _GRAMMARS and word in _GRAMMARS[name].subcommands.split()


def subcommand_places(words: list[str]) -> list[int]:
    """Return where the subcommand stands, after its group if it has one. Nothing for an unknown program."""
    grammar = _GRAMMARS.get(program(words[0]))
    if grammar is None:
        return []
    valued = grammar.valued.split()
    known = {*grammar.subcommands.split(), *grammar.groups.split()}
    places = []
    for at in range(1, len(words)):
        word = words[at]
        before = words[at - 1]
        may_be_value = is_option(before) and "=" not in before and word not in known
        if word.startswith(("-", "+")) or before in valued or may_be_value:
            continue
        places.append(at)
        if word not in grammar.groups.split():
            break
    return places


def folders_entered(words: list[str]) -> list[str]:
    """Return the folders that options such as `git -C` lead into, each relative to the one before."""
    name = program(words[0])
    options = _FOLDER_OPTIONS.get(name, "").split()
    if not options:
        return []
    end = len(words)
    if name == "git":  # after the subcommand, `-C` means other things
        end = min(subcommand_places(words), default=end)
    folders = []
    for at in range(1, end):
        option, equals, value = words[at].partition("=")
        if option == "--":
            break
        if option in options:
            folders += [value] if equals else words[at + 1 : at + 2]
    return folders[:_MOST_FOLDER_OPTIONS]


def joins_options(name: str) -> bool:
    """Return whether `-rf` may be `-r -f` to this program."""
    return name not in _WHOLE_OPTIONS.split()


def value_letters(name: str, subcommand: str) -> str:
    return _VALUE_LETTERS.get(f"{name} {subcommand}".strip(), "")


def usual_option(name: str, option: str) -> str:
    """Return the usual spelling of an option that has several."""
    return _SAME_OPTIONS.get(name, {}).get(option, option)
