import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.secret_forms import cases
from hub.inbox.lines import as_lines, read_lines
from hub.inbox.redact import MASK, redact, trigger_words
from tests.support.chain import make_repo, snapshot
from tests.support.loop import line

# Invented, and put together here so that no scanner takes this file for a leak.
BODY = "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"
SECRETS = [
    ("use {} for the bucket", "AKIA" + "Q7RT2WXY4ZAB6CDE"),
    *(("the key {} works", prefix + BODY) for prefix in ("ghp_", "github_pat_", "sk-", "sk-ant-api03-", "sk_live_")),
    *(("{}", prefix + BODY) for prefix in ("xoxb-", "AIza", "glpat-", "npm_", "hf_", "whsec_", "chain_xx-_9Qz")),
    ("cookie {} expired", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}"),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY),
    ("-----BEGIN OPENSSH " + "PRIVATE KEY-----\n{}", BODY),
    ("connect to postgres://app:{}@db.example.com/shop", "p@ss:w0rd"),
    ("redis://:{}@localhost", "hunter"),
    ("export DB_PASSWORD={} first", "hunter"),
    ("password: {}", "Tr0ub4dor"),
    ("password={})", "Summer(2024"),
    ('set "password": "{}" there', "correct horse"),
    ("api_key = '{}'", "abcdefgh"),
    ("aws_secret_access_key={}", "wJalr/K7MDENG+bPxRfiCY9"),
    ("GET /v1?key=id&access_token={}", "q1w2e3r4"),
    ("Authorization: Bearer {}", "q1w2e3r4t5y6u7"),
    ("login --password {}", "hunter22"),
    ("the password is {}.", "hunter22"),
    ("curl -u admin:{} localhost", "letmein"),
    ("mysql -u root -p{} shop", "letmein"),
    ("STRIPE_KEY={}", BODY),
    *((f"{name}={{}}", BODY) for name in ("SECRET_KEY_BASE", "DB_PASSWORD_PROD", "API_KEY_2")),
    *((before + "{}", "ghp_" + BODY) for before in ("log\\n", "token%3D", "\x1b[32m")),
    *((text, "hunter22") for text in ("password=`{}`", "the password is `{}`", "**Password:** {} for now")),
    *((text, "hunter22") for text in ('{{\\"password\\":\\"{}\\"}}', 'password="{}', "PASSWORD      = '{}'")),
    *((text, "hunter22") for text in ('password: str = "{}"', "<password>{}</password>", "sshpass -p {} ssh db")),
    ('os.environ["API_KEY"] = "{}"', "abcd1234"),
    ("user: app\npassword: {}\nport: 5432", "correcthorse"),
    ("postgres://app:{}@db/shop", "ab/cd12+x"),
    ("git clone https://{}@example.com/team/api", BODY),
    ("https://files.example.com/c?sv=2020&sig={}", BODY),
    ("aws configure set aws_secret_access_key {}", BODY),
]
ORDINARY = [
    "Revert 9fceb02d0ae598e95dc970b74767f19372d61af8 first",
    "Order 123e4567-e89b-12d3-a456-426614174000 is stuck",
    "Set max_tokens=4096 and token_limit=100",
    "Read the mask-defensive-programming-guidelines-2 note on task-scheduling-and-retry-policy",
    "The token: refresh it before each call. The password is required",
    "Use password=$DB_PASSWORD or api_key=os.environ['KEY'] or secret: ${{ secrets.NPM }}",
    "Use primary_key=True, sort_key=created_at and cache_key=user:42",
    "Bearer authentication is used at https://example.com:8443/a@b",
    "If the tests pass: merge. Set bypass=cache2 and PWD=/srv/app1",
    "Never log the token is what we say",
    "Open http://localhost:3000?email=a@example.com and pull docker://node:22@sha256:9fceb02d",
    "Use sk-learn-compatible-estimators-v2 with pad_token=tokenizer.eos_token or pad_token='[PAD]'",
    "Pass api_key=api_key, csrf_token=form.token and credentials: 'same-origin'",
    "Use bearer tokens/credentials from the vault, with cache_key=user_profile_v2_settings_2024",
    "Set PASSWORD_FILE=/run/secrets/db1, PASSWORD_MIN_LENGTH=12, TOKEN_TTL=3600s and SECRET_NAME=proddb2024",
    "Write `password=` in `app.env`, and map `token`: `refresh_token`",
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_secrets_are_masked_at_capture_and_in_other_programs_lines(text, secret):
    assert secret not in redact(text.format(secret))
    assert MASK in redact(text.format(secret))
    lines = read_lines(json.dumps(line(text.format(secret))).encode(), "")
    assert secret not in as_lines(lines.captures).decode()


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_every_fitted_form_is_masked_once_and_for_all_also_in_a_queued_line():
    for case in cases("forms", 2):
        masked = redact(case.text)
        assert not case.leaks_in(masked), masked
        assert redact(masked) == masked
        (queued,) = read_lines(json.dumps(line(case.text)).encode(), "").captures
        assert queued["summary"] == masked.strip()


def test_no_fitted_look_alike_is_changed():
    assert [case.text for case in cases("ordinary", 2) if redact(case.text) != case.text] == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("curl --user=admin:{} -s localhost", "curl --user=admin:[REDACTED] -s localhost"),
        ("Cookie: lang=en; sid={}; a=b", "Cookie: lang=en; sid=[REDACTED]; a=b"),
        ("Server=db;Password={};Port=1", "Server=db;Password=[REDACTED];Port=1"),
        ("İ- name: DB_PASSWORD\r\n  value: {}\r\n", "İ- name: DB_PASSWORD\r\n  value: [REDACTED]\r\n"),
        ("<apiKey>{}</apiKey>", "<apiKey>[REDACTED]</apiKey>"),
        ("TOKEN=" + "{0}" * 100 + " make", "TOKEN=[REDACTED] make"),
    ],
)
def test_the_secret_goes_whole_and_its_surroundings_stay(text, masked):
    assert redact(text.format("q1W2e3r4T5")) == masked


@pytest.mark.parametrize(
    "summary",
    ["Never log the token or the password", "See https://example.com or run curl -sf", "Revert " + "9fce" * 10],
)
def test_an_ordinary_capture_needs_no_pattern(chain, project, summary):
    for folder in (project, make_repo(chain.user_home / "no-remote")):
        record = chain.capture(summary, cwd=folder)
        assert [name for name, value in record.items() if trigger_words(str(value))] == []


def test_no_file_in_the_home_ever_holds_a_secret(chain, project):
    secret = "ghp_" + BODY
    chain.capture(f"Log in with {secret}", "--details", secret, "--tag", secret, "--evidence", secret, cwd=project)
    assert all(secret.encode() not in data for data in snapshot(chain.root).values())
    escaped = json.dumps(line(f"Push with {secret}")).replace("ghp_", "\\u0067hp_")
    chain.queue(line(f"Rotate {secret}", other=secret), escaped, f'{{"summary": "torn {secret}')

    assert secret not in chain.run("inbox").stdout + chain.run("reflect", "--dry-run").stdout
    chain.run("reflect", "--improve")
    proposals = chain.json("proposals")
    chain.run("edit", proposals[0]["id"], "--summary", f"Never paste {secret}")
    chain.run("reject", proposals[1]["id"], secret)
    chain.run("approve", proposals[0]["id"], proposals[2]["id"], "--confirm", "--apply", "--append")

    assert {row["risk_level"] for row in proposals} == {"high"}
    assert [name for name, data in snapshot(chain.root).items() if BODY.encode() in data] == []


PIECES = ["password", "token", "key", "=", ":", " ", '"', "'", "://", "@", "x9", "is", "--", "\n", MASK, BODY, "sk-"]
PIECES += ["curl -u ", "mysql -p", "<password>", "</", "Cookie: ", "Bearer ", "ENV ", "value: ", "Otter12!", "(", "|"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)


@given(TEXTS)
def test_masking_again_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@given(TEXTS)
def test_a_line_copied_on_the_quick_path_has_nothing_to_redact(text):
    lines = read_lines(json.dumps(line(f"a {text} b"), ensure_ascii=False).encode(), "")
    assert [row["summary"] for row in lines.captures] == [redact(f"a {text} b".replace("\0", "\ufffd"))]


@pytest.mark.parametrize(
    "unit", ["key=", "a://b:", "sk-", "eyJ", "token ", "curl ", "password='", "-----BEGIN PRIVATE KEY"]
)
def test_details_at_the_limit_made_of_near_misses_are_taken(chain, unit):
    details = (unit * 65536)[:65000]
    assert chain.capture("Be brief", f"--details={details}")["details"]
