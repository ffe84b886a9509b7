import random

import pytest

from hub.matching.commands import command_matches
from hub.matching.effects import shell_call
from hub.matching.globs import matching_paths, path_matches

PATTERNS = [
    ("yarn add", ["yarn workspace web add x", "/opt/yarn add x"], ["yarn test --grep=add", "yarn remove x"]),
    ("npm install|i|ci", ["npm i x", "npm --foo bar ci", "npm.cmd ci"], ["npm run ci", "npm view install"]),
    ("npm test", ["npm test", "npm run test"], ["npm run tests"]),
    ("git push", ["git -C web push", "git -c a=b push"], ["git stash push -m wip", "git log --grep push"]),
    ("git push", ["git --no-pager push"], ["git --no-pager stash push", "git -C push status"]),
    ("git origin", ["git push origin"], ["git push"]),
    ("docker build", ["docker compose -f a.yml build", "docker buildx build ."], ["docker exec app make build"]),
    ("rm -rf", ["rm -fr x", "rm -r -f x", "rm x -Rfv", "rm --force --recursive x"], ["rm -r x", "rm -- -rf"]),
    ("git push --force origin main", ["git push origin main --force"], ["git push main origin --force"]),
    ("git push --force|-f", ["git push -uf origin"], ["git push --force-with-lease"]),
    ("git push main", ["git push origin HEAD:main"], ["git push origin main:draft"]),
    ("git commit -n", ["git commit -anm x"], ["git commit -mnote", "git commit -m '-n'", "git commit -uno"]),
    ("deploy --env", ["deploy --env=prod", "deploy --env prod"], ["deploy --environment"]),
    ("deploy --env=prod", ["deploy --env prod", "deploy --env=prod"], ["deploy --env=dev prod"]),
    ("kubectl delete -n prod", ["kubectl -n prod delete x", "kubectl delete -n=prod x"], ["kubectl -n dev delete x"]),
    ("go test -race", ["go test ./... -race"], ["go test -cover -parallel 2", "go test -r -a -c -e"]),
    ("tool -r", ["tool -rf"], ["tool -race", "tool -verbose"]),
    ("make -j4", ["make -j4", "make -j 4"], ["make -j8"]),
    ("mvn -DskipTests", ["mvn package -DskipTests=true"], ["mvn -DskipITs"]),
    ("kubectl *prod*", ["kubectl --context=prod-eu get x", "kubectl -n preprod get x"], ["kubectl get x"]),
    ("composer update *", ["composer update a/b", "php composer.phar update a/b"], ["composer update --no-dev"]),
    (r"git add -A|.|\*", ["git add ./", "git add *", "git add -vA"], ["git add a.py", "git add ./a.py"]),
    ("python* manage.py flush", ["python3.12 manage.py flush"], ["python manage.py check"]),
    ("psql '*DROP TABLE*'", ["psql -c 'DROP TABLE a'"], ["psql -c 'SELECT 1'"]),
    ("bin/rails", ["./bin/rails s", "/app/bin/rails s"], ["rails s", "sbin/rails"]),
    ("deploy.sh", ["bash scripts/deploy.sh", "sh -e deploy.sh"], ["bash -n deploy.sh", "cat deploy.sh"]),
    ("pip install", ["python -m pip install rich", "python3 -u -m pip install x"], ["uv pip install x"]),
    ("install", ["install a b"], ["yarn install", "pnpm install"]),
]


@pytest.mark.parametrize(("pattern", "matched", "others"), PATTERNS)
def test_patterns(pattern, matched, others):
    assert [line for line in matched + others if command_matches(pattern, line)] == matched


@pytest.mark.parametrize(
    "front",
    [
        *(
            "A=1",
            "sudo",
            "env A=1",
            "timeout 5",
            "xargs",
            "npx",
            "npx -y -p x",
            "bunx",
            "pnpm exec",
            "pnpm -F web exec",
        ),
        *("yarn", "yarn workspace web", "uv run", "uv run --with x", "uvx", "poetry run", "bundle exec", "python -m"),
        *("docker compose exec app", "docker compose -f a.yml exec -T -e A=1 app", "kubectl exec -it pod --"),
        *("uv run python -m", "ssh host"),
    ],
)
def test_a_pattern_matches_behind_wrappers_and_runners(front):
    assert command_matches("prisma migrate reset", f"{front} prisma migrate reset")
    assert not command_matches("prisma migrate reset", f"{front} echo prisma migrate reset")


def test_a_runners_version_is_no_part_of_the_name():
    assert command_matches("prisma db push", "npx prisma@latest db push")


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("bash <<'END'\ngit reset --hard\nEND", True),
        ("cat <<'END' | sudo sh -s\ngit reset --hard\nEND", True),
        ("echo 'git reset --hard' | sh", True),
        ("printf '%s\\n' ls 'git reset --hard' | bash", True),
        ("sh <<< 'git reset --hard'", True),
        ("bash -euo pipefail -c 'git reset --hard'", True),
        ("ssh host 'cd a && git reset --hard'", True),
        ("cat > a.sh <<'END'\ngit reset --hard\nEND\nbash a.sh", True),
        ("cat > a.md <<END\n`git reset --hard`\nEND", True),
        ("cat > a.sh <<'END'\ngit reset --hard\nEND", False),
        ("cat > a.md <<\\END\n`git reset --hard`\nEND", False),
        ("bash other.sh <<END\ngit reset --hard\nEND", False),
        ("echo 'git reset --hard' | grep sh", False),
        ("python <<END\ngit reset --hard\nEND", False),
    ],
)
def test_text_is_a_command_only_if_a_shell_runs_it(line, runs):
    assert command_matches("git reset --hard", line) == runs


def test_the_order_and_joining_of_options_do_not_matter():
    chance = random.Random(1)
    for _ in range(200):
        letters = chance.sample("fdxq", 4)
        cut = chance.randrange(1, 4)
        words = ["build", "--verbose", "-" + "".join(letters[:cut]), "-" + "".join(letters[cut:])]
        chance.shuffle(words)
        line = f"git clean {' '.join(words)}"
        assert command_matches("git clean -fd -x build", line), line
        assert not command_matches("git clean -fn", line), line


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("git -C ../shop push", "/code/shop"),
        ("cd web && sudo git -C a -C b push", "/code/blog/web/a/b"),
        ("git commit -C HEAD", "/code/blog"),
        ("make test -C ../shop", "/code/shop"),
        ("npm --prefix=web ci", "/code/blog/web"),
        ("git -C web status; ls", "/code/blog"),
        ("TO=../shop; cd $TO; ls", "/code/shop"),
    ],
)
def test_the_folder_that_a_command_acts_on(line, folder):
    assert shell_call(line, "/code/blog").folders[-1] == folder


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"Remove-Item -Recurse -Force .\build", ["rm", "-r", "-f", "./build"]),
        (r"& 'C:\Tools\Git.exe' push", ["git", "push"]),
        ("$env:CI = 1; if ($?) { npm `\n ci }", ["npm", "ci"]),
        ("$out = chain approve P-1 # it's done", ["chain", "approve", "P-1"]),
        ("iex 'npm ci'", ["npm", "ci"]),
        ("cmd /c npm ci", ["npm", "ci"]),
        ("Start-Process npm -ArgumentList 'ci'", ["npm", "ci"]),
        ("Write-Output @'\nnpm ci\n'@", ["echo", "npm ci"]),
    ],
)
def test_powershell(line, words):
    assert shell_call(line, "/p", powershell=True).commands[-1] == words


def test_powershell_that_a_shell_starts():
    assert command_matches("rm -rf", 'pwsh -NoProfile -Command "Remove-Item x -Rec -Force"')


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("src/**/*.{ts,tsx}", ["src/app.ts", "src/a/b.tsx"], ["src/a.js"]),
        ("{a,b/{c,d}}/*", ["a/x", "b/d/x"], ["b/x"]),
        ("{a,b}/*.{js,ts}", ["{a,b}/x.ts", "a/x.js"], ["c/x.js"]),
        ("{{name}}/**", ["{{name}}/a"], ["name/a"]),
        ("{a,b}" * 40, ["{a,b}" * 40], ["a"]),
    ],
)
def test_braces(glob, inside, outside):
    assert [path for path in inside + outside if path_matches(glob, path)] == inside
    assert matching_paths([glob], inside + outside) == inside
