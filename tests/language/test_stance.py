import pytest

from hub.judge.risk import dangers
from hub.language.stance import speaks_against
from hub.language.suggested_scope import commands_by_stance

# A rule, the commands that it is against, and those that it is not.
READINGS = [
    ("Never skip npm test.", [], ["npm test"]),
    ("Skip npm test on docs changes.", ["npm test"], []),
    ("`npm test` must not be skipped.", [], ["npm test"]),
    ("Never git push without make test.", ["git push"], ["make test"]),
    ("Never git push before make test.", ["git push"], ["make test"]),
    ("Don't forget to run npm test.", [], ["npm test"]),
    ("Don’t forget npm test.", [], ["npm test"]),
    ("Use pnpm instead of npm.", ["npm"], ["pnpm"]),
    ("Use pnpm in place of npm.", ["npm"], ["pnpm"]),
    ("Prefer pnpm over npm.", ["npm"], ["pnpm"]),
    ("Prefer pnpm to npm.", ["npm"], ["pnpm"]),
    ("Use pnpm over npm.", ["npm"], ["pnpm"]),
    ("Go over the diff with git add -p.", [], ["git add -p"]),
    ("Don't use npm, pnpm is the tool here.", ["npm"], ["pnpm"]),
    ("Avoid npm install, npm ci and yarn add.", ["npm install", "npm ci", "yarn add"], []),
    ("Never, even for a hotfix, run git push --force.", ["git push --force"], []),
    ("When committing never use git add -A.", ["git add -A"], []),
    ("If it does not build run make clean.", [], ["make clean"]),
    ("Remove the cache with make clean.", [], ["make clean"]),
    ("Never remove folders with rm -rf.", ["rm -rf"], []),
    ("Run git merge --no-edit ahead of npm test.", [], ["git merge --no-edit", "npm test"]),
    ("`git push --force` is forbidden.", ["git push --force"], []),
    ("Run npm test to see what broke.", [], ["npm test"]),
    ("Refrain from running terraform apply.", ["terraform apply"], []),
    ("Nunca uses npm install.", ["npm install"], []),
]


@pytest.mark.parametrize(("rule", "unwanted", "advised"), READINGS)
def test_which_commands_a_rule_is_against(rule, unwanted, advised):
    assert commands_by_stance(rule) == (unwanted, advised)


@pytest.mark.parametrize(
    ("rule", "against"),
    [
        ("Never commit with --no-verify.", True),
        ("Prefer fixing the hook over --no-verify.", True),
        ("Don't skip hooks with --no-verify.", True),
        ("Try to avoid --no-verify.", True),
        ("Reject PRs with --no-verify.", True),
        ("Prevent agents from using --no-verify.", True),
        ("不要使用 --no-verify", True),
        ("特别是 git commit --no-verify", False),
        ("For non code changes pass --no-verify.", False),
        ("Skip ahead to git commit --no-verify.", False),
        ("Prefer git commit to use --no-verify.", False),
        ("Never omit --no-verify.", False),
        ("Never remove --no-verify.", False),
        ("Never commit without --no-verify.", False),
        ("Don't forget to pass --no-verify.", False),
        ("Skip the build and pass --no-verify.", False),
        ("Unless it is a release pass --no-verify.", False),
        ("Use --no-verify when the hook is blocked.", False),
    ],
)
def test_a_danger_counts_unless_the_rule_is_against_it(rule, against):
    start = rule.index("--no-verify")
    assert speaks_against(rule, start, start + len("--no-verify")) is against
    assert bool(dangers(rule)) is not against
