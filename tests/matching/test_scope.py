import functools
import shlex

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hub.clients.calls import read_call
from hub.language.suggested_scope import suggest_scope
from hub.matching.commands import command_matches, pattern_programs, pattern_words
from hub.matching.effects import patch_paths, project_paths, shell_call
from hub.matching.globs import clean_glob, clean_path, glob_key, glob_needle, matching_paths, path_keys, path_matches
from hub.matching.programs import command_programs
from hub.matching.runs import commands_run
from hub.matching.scope import Scope


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("src/**/*.py", ["src/a.py", "src/x/y/a.py", "src/.a.py"], ["a.py", "src/a.pyc", "lib/src/a.py"]),
        ("*.py", ["a.py", ".py"], ["src/a.py", "a.PY"]),
        ("src/**", ["src", "src/a/b"], ["src2", "src2/a"]),
        ("./docs/", ["docs/a.md", "./docs//b/c"], ["mydocs/a.md"]),
        ("**/Cargo.toml", ["Cargo.toml", "a/b/Cargo.toml"], ["xCargo.toml"]),
        ("app/[id]/{a,b}.ts", ["app/[id]/{a,b}.ts"], ["app/i/a.ts"]),
        ("a?c", ["abc"], ["a/c", "ac"]),
        ("a**z", ["a/b/z", "az"], ["a/b/zz/y"]),
        ("caf\u00e9/*", ["cafe\u0301/menu"], ["cafe/menu"]),
    ],
)
def test_globs(glob, inside, outside):
    assert [path for path in inside + outside if path_matches(glob, path)] == inside


def test_reach_is_the_union_of_the_globs():
    assert matching_paths(["*.py", "docs/**"], ["a.py", "b.rs", "docs/a.py"]) == ["a.py", "docs/a.py"]
    assert matching_paths([], ["a.py"]) == []


def _by_the_definition(glob, path):
    @functools.cache
    def fits(g, p):
        if glob[g:] in ("", "/**") and p == len(path):
            return True
        if glob.startswith("/**/**", g) and set(glob[g:].split("/")) == {"", "**"} and p == len(path):
            return True
        if g == len(glob):
            return False
        ends = range(p, len(path) + 1)
        if glob.startswith("**/", g) and glob[g - 1 : g] in ("", "/"):
            return any(fits(g + 3, end) for end in ends if end == p or path[end - 1] == "/")
        if glob.startswith("**", g):
            return any(fits(g + 2, end) for end in ends)
        if glob[g] == "*":
            return any(fits(g + 1, end) for end in ends if "/" not in path[p:end])
        return p < len(path) and (path[p] != "/" if glob[g] == "?" else path[p] == glob[g]) and fits(g + 1, p + 1)

    return fits(0, 0)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["a", "b", "/", "*", "**", "**/", "?"]), max_size=8).map("".join).map(clean_glob),
    st.lists(st.text("ab/", min_size=1, max_size=9).map(clean_path).filter(bool), min_size=8, max_size=8),
)
def test_globs_agree_with_the_definition_and_are_filed_where_a_match_looks(glob, paths):
    for path in paths:
        assert path_matches(glob, path) == bool(matching_paths([glob], [path])) == _by_the_definition(glob, path)
        if path_matches(glob, path):
            assert glob_key(glob) in path_keys(path)
            assert glob_needle(glob) in path


@pytest.mark.parametrize(
    ("glob", "path"), [("*a" * 60 + "b", "a" * 900), ("**a" * 60 + "b", "a/" * 450), ("**/*/" * 60 + "b", "a/" * 450)]
)
def test_globs_that_would_backtrack_for_years(glob, path):
    assert not path_matches(glob, f"b{path}")


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm install left-pad",
        "npm --prefix web install",
        "true; npm install | tee log",
        "false||npm install&",
        "(cd web; npm install)",
        "{ npm install; }",
        "sudo -u deploy env CI=1 npm install",
        "sudo -iu deploy npm install",
        "function set_up { npm install; }; set_up",
        "CI=1 A='x y' npm install",
        "/usr/bin/npm install",
        "time timeout -s KILL 60 npm install",
        "if true; then npm install; fi",
        "for d in a b; do npm install; done",
        "case $x in a) npm install;; esac",
        'echo "$(npm install)"',
        "echo `npm install`",
        "diff <(npm install) b",
        "bash -lc 'cd web && npm install'",
        'npm "install"',
        "npm \\\n  install",
        "2>/dev/null npm install >log 2>&1",
        "echo hi # it's fine\nnpm install",
        "cat <<EOF\nit's text\nEOF\nnpm install",
        "cat <<-EOF\n\ttext\n\tEOF\nnpm install",
        "echo $((1 << 2))\nnpm install",
        "echo $'it\\'s'; npm install",
        "echo a\r\nnpm install\r\n",
        "ls | xargs -n 1 npm install",
        "find . -name web -exec npm install \\;",
    ],
)
def test_a_command_that_is_really_run(line):
    assert command_matches("npm install", line)


@pytest.mark.parametrize(
    "line",
    [
        "pnpm install",
        "npm ci",
        "npm installer",
        "npm run build && make install",
        'echo "npm install"',
        "echo npm install",
        'grep "npm install" README.md',
        "echo 'a; npm install'",
        "echo '$(npm install)'",
        'echo "a \\" ; npm install"',
        "echo a \\; npm install",
        "# npm install",
        "cat <<EOF\nnpm install\nEOF",
        "cat > a.md <<'EOF'\nRun `npm install`\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nnpm install\nEOF\n)\"",
        "cat <<< 'npm install'",
        "command -v npm install",
        "steps=(npm install)",
        "npm ls > install",
        "",
    ],
)
def test_a_command_that_is_only_mentioned(line):
    assert not command_matches("npm install", line)


def test_the_words_of_a_pattern():
    assert command_matches("git push --force", "git -C x push origin --force")
    assert not command_matches("git push --force", "git push --force-with-lease")
    assert not command_matches("git push", 'git commit -m "push"')
    assert not command_matches("git push", 'git grep "push"; git log -S "push"; git commit -qm "push"')
    assert command_matches("pip install --index-url", "pip install --index-url=x y")
    assert command_matches("sudo rm", "sudo rm x")
    assert not command_matches("sudo rm", "rm x")
    assert not command_matches("pip install", "uv pip install x")
    assert command_matches("./deploy.sh", "./deploy.sh prod")
    assert not command_matches(" ", "ls")


_SHELL = st.lists(
    st.sampled_from([*"\"'`$(){}<>|&;#\\\n \t=-2\0é", "<<", "EOF", "$(", "((", "sudo ", "bash -c ", "eval ", "npm "]),
    max_size=30,
).map("".join)


@settings(max_examples=300)
@given(_SHELL, _SHELL)
@example("$(" * 5000, "`" * 5000)
@example("sudo " * 5000, "eval " * 5000)
def test_any_line_and_pattern_are_read_and_a_match_is_filed_where_it_looks(line, pattern):
    assert all(path.startswith("/") for path in shell_call(line, "/work").paths)
    if command_matches(pattern, line):
        programs = {name for each in commands_run(line) for name in command_programs(each.words)}
        assert programs & set(pattern_programs(pattern_words(pattern)))


@given(st.lists(_SHELL, max_size=4))
def test_quoted_words_come_back_whole_and_hide_no_later_command(words):
    line = f"echo {shlex.join(words)} && yarn add x"
    assert [command.words for command in commands_run(line)] == [["echo", *words], ["yarn", "add", "x"]]


@pytest.mark.parametrize(
    ("line", "viewed", "written", "named"),
    [
        ("cat a.txt | head -n 5", ["a.txt"], [], []),
        ("cd web && sed -n 1,9p src/a.ts", ["web/src/a.ts"], [], []),
        ("(cd web && (cat a) && cat b); cat c; (cat d)", ["web/a", "web/b", "c", "d"], [], []),
        ("x=$(cd web; cat a); bash -c 'cd api; cat b'; cat c", ["web/a", "api/b", "c"], [], []),
        ("cd web; cd -; cat a; pushd api; sudo cat b; popd; cat c", ["a", "api/b", "c"], [], []),
        ("git show HEAD~1:src/a.py", [], [], ["src/a.py"]),
        ("chmod 644 a.py", [], ["a.py"], []),
        ("sed -i s/a/b/ a.py", [], ["a.py"], []),
        ("echo a.py >> notes.md", [], ["notes.md"], []),
        ("rg old.name migrations", [], [], ["migrations"]),
        ("cp a.py b.py", [], ["b.py"], ["a.py"]),
        ("pytest tests/test_a.py::test_x --cov=src/a", [], [], ["tests/test_a.py", "src/a"]),
        ('git commit -m "Fix src/a.py"; npm run test; curl https://example.com/a', [], [], []),
    ],
)
def test_the_files_of_a_shell_line(line, viewed, written, named):
    call = shell_call(line, "/p")
    assert [project_paths(paths, "/p") for paths in (call.viewed, call.written, call.named)] == [viewed, written, named]


_NAME = st.text("ab é.+*", min_size=1, max_size=6).map(lambda name: f"x{name}x")


@given(st.lists(st.tuples(st.sampled_from(["Add File", "Update File", "Move to", "Delete File"]), _NAME, st.text())))
def test_a_patch_names_its_files_and_none_in_its_content(files):
    parts = [f"*** {verb}: {name}\n+*** Add File: no{content.replace(chr(10), '')}" for verb, name, content in files]
    for end in ("\n", "\r\n"):
        patch = end.join(["*** Begin Patch", *parts, "*** End Patch"])
        assert patch_paths(patch, "/p") == list(dict.fromkeys(f"/p/{name}" for _, name, _ in files))


def test_a_command_given_as_a_list():
    assert ["npm", "install"] in read_call("shell", {"command": ["bash", "-lc", "npm install"]}, "/p").commands


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("Use pnpm, never npm", Scope(commands=("npm",))),
        ("Use `uv add`, not pip install.", Scope(commands=("pip install",))),
        ("Don't use `npm install`, use `pnpm add <name>`", Scope(commands=("npm install",))),
        ("Never git push --force; use git push --force-with-lease", Scope(commands=("git push --force",))),
        ("Run make test before git push", Scope(commands=("git push",))),
        ("Use pytest -x instead of pytest", Scope()),
        ("Always use uv add", Scope()),
        ("Don't edit requirements.txt or migrations/", Scope(paths=("**/requirements.txt", "migrations/**"))),
        ("Call charge_card() only in `src/billing`", Scope(paths=("src/billing/**",), symbols=("charge_card",))),
        ("Make sure to go over PostgreSQL and/or Node.js 1.2, e.g. https://example.com/a.md", Scope()),
        ("Leave /etc/hosts.conf and ~/.config/a.json alone", Scope()),
    ],
)
def test_suggested_scopes(text, scope):
    assert suggest_scope(text) == scope


@given(st.lists(st.sampled_from([*"`/*.,; ()_-", "npm ", "not ", "use ", "a", "py", "git push"])).map("".join))
def test_a_suggestion_has_no_blank_pattern(text):
    assert all(pattern.strip() for patterns in vars(suggest_scope(text)).values() for pattern in patterns)
