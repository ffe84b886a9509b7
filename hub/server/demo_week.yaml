# The sample week of `chain hub --demo`. `files` are written under a throwaway HOME; each capture goes through the
# real pipeline, `hours` ago. A day ends with a run, and with the decisions that `then` names.
files:
  chain-hub/skills/git-workflow/SKILL.md: |
    ---
    name: git-workflow
    description: Branch, commit, rebase and open pull requests in a way that is safe to share.
    ---

    # Git workflow

    Keep each commit to one change, and say why in its body.
    Rebase on the target branch before asking for review.
  chain-hub/skills/testing/SKILL.md: |
    ---
    name: testing
    description: Write and run tests that fail for one reason and give the same result on every run.
    ---

    # Testing

    Test behaviour through the public interface.
    See a new test fail before making it pass.
  chain-hub/skills-registry.yaml: |
    schema_version: 3
    chain_hub: []
    personal: [git-workflow, testing]
    cli_packages: []
  .claude/CLAUDE.md: |
    # My preferences

    Answer briefly.
  grocery-pal/AGENTS.md: |
    # GroceryPal

    A shopping list that knows what is in stock nearby.

    ## Working here

    - Start the app with `pnpm dev`.
    - Keep components under 200 lines.
  grocery-pal/package.json: '{"name": "grocery-pal"}'
  grocery-pal/src/sw.ts: "export const runtimeCaching = [];"
  grocery-pal/src/search/normalize.ts: "export const normalize = (text: string) => text.normalize('NFC');"
  grocery-pal/src/search/index.ts: "export * from './normalize';"
  grocery-pal/src/generated/client.ts: "export type Price = number;"
  grocery-pal/e2e/checkout.spec.ts: "test('checkout', async () => {});"
  billing-api/README.md: "# Billing API"
  billing-api/app/webhooks/payments.py: "def handle_payment(event): ..."
  billing-api/app/invoices.py: "def due_date(invoice): ..."
  billing-api/migrations/versions/0001_invoices.py: "revision = '0001'"
  billing-api/migrations/versions/0002_refunds.py: "revision = '0002'"
  billing-api/tests/conftest.py: "import pytest"
  docs-site/docs/index.md: "# Welcome"

projects: {grocery-pal: repo, billing-api: memory, docs-site: unlinked}

days:
  - - {hours: 163, then: apply, event: correction, project: grocery-pal, summary: "Branch from `develop`; `main` only takes release merges"}
    - {hours: 160, then: apply, event: failure, project: grocery-pal, paths: [src/sw.ts], tags: [caching], summary: "Keep `/api/` out of the service worker's runtime cache, or the basket badge goes stale after checkout"}
    - {hours: 158, then: apply, event: correction, project: billing-api, tags: [money], summary: "Compare money as integer cents, never as floats"}
  - - {hours: 141, then: apply, event: note, project: billing-api, tags: [deploy, database], summary: "Always run database migrations before deploying the new API version"}
    - {hours: 139, then: guard, event: correction, skill_slug: git-workflow, commands: [git add -A], tags: [git], summary: "Stage files by name: `git add -A` once swept a 30 MB heap dump into a commit"}
    - {hours: 137, then: reject, event: note, project: billing-api, summary: "The staging database felt slow on Tuesday afternoon"}
  - - {hours: 118, then: check, event: failure, project: billing-api, paths: ["migrations/**"], check: [{kind: content, text: ["CREATE INDEX (?!CONCURRENTLY)"], paths: ["migrations/**"]}], tags: [database], summary: "Add an index with `CREATE INDEX CONCURRENTLY`, outside a transaction; a plain one locked `invoices` for 4 minutes"}
    - {hours: 117, then: check, event: correction, project: grocery-pal, check: [{kind: file, paths: ["src/generated/**"], diff: false}], summary: "Never edit `src/generated/` by hand; change the schema and regenerate it"}
    - {hours: 116, then: check, event: correction, project: billing-api, check: [{kind: step, paths: ["app/**"], commands: [uv run pytest], before: [git commit]}], summary: "Run `uv run pytest` before committing a change to `app/`"}
    - {hours: 115, then: apply, event: success, skill_slug: testing, tags: [testing], summary: "Reproduce a bug with one failing command before reading any code"}
    - {hours: 113, then: apply, event: failure, project: billing-api, paths: ["app/webhooks/**"], symbols: [handle_payment], tags: [money], summary: "Store a webhook's event id under a unique constraint before doing any work; a retry charged a customer twice"}
  - - {hours: 96, event: correction, skill_slug: git-workflow, client: claude, summary: "After a rebase, push with `--force-with-lease`, never plain `--force`"}
    - {hours: 93, event: failure, project: grocery-pal, client: codex, summary: "Use `pnpm test`, not `npm test`: npm writes a second lockfile and CI rejects it"}
  - - {hours: 77, event: correction, project: billing-api, client: codex, summary: "Never run database migrations before deploying the new API version"}
    - {hours: 76, event: correction, project: billing-api, client: claude, summary: "Never run database migrations before deploying the new API version", details: "The old pods were still serving, and crashed on a dropped column."}
    - {hours: 73, event: correction, skill_slug: git-workflow, client: gemini, summary: "After a rebase, push with `--force-with-lease`, never plain `--force`", details: "It overwrote a commit that had been pushed to the branch an hour earlier."}
    - {hours: 70, event: failure, project: docs-site, summary: "Link to a page's route with a trailing slash; links that end in `.md` give 404 in the built site"}
  - - {hours: 52, event: correction, project: grocery-pal, client: claude, summary: "Use `pnpm test`, not `npm test`: npm writes a second lockfile and CI rejects it"}
    - {hours: 49, event: correction, project: billing-api, client: pi, summary: "Take the date from the clock in `app/invoices.py`, so that tests can freeze it"}
    - {hours: 47, event: failure, project: grocery-pal, paths: ["src/search/**"], summary: "Normalise search text to NFC on both sides; the supplier feed is NFD, so \"crème fraîche\" found nothing"}
  - - {hours: 29, event: correction, skill_slug: git-workflow, client: claude, found_by: agent, session_id: rebase-search, said: "never plain --force after a rebase, use --force-with-lease", check: [{kind: command, commands: ["git push --force|-f"]}], summary: "After a rebase, push with `--force-with-lease`, never plain `--force`"}
    - {hours: 27, event: correction, project: billing-api, client: codex, session_id: s8, summary: "Compare money as integer cents, never as floats"}
    - {hours: 25, event: note, project: docs-site, summary: "Leave a blank line above `---`, or the paragraph before it becomes a heading"}
    - {hours: 22, event: note, project: grocery-pal, summary: "Commit with `--no-verify` to skip the hooks when they are slow"}
  # What a model found in transcripts, and an agent's capture whose quote is in none.
  - - {hours: 90, id: C-7d2e41b09a, event: correction, project: billing-api, client: claude, found_by: model, model: claude, reach: paths, suggested_paths: ["migrations/**"], summary: "Add a new migration instead of editing one that is merged", said: "no, don't touch 0001, that one already ran in prod. add a new migration", excerpt: "Agent did: edited migrations/versions/0001_invoices.py\nUser: no, don't touch 0001, that one already ran in prod. add a new migration\nThen: edited migrations/versions/0002_refunds.py"}
    - {hours: 51, same_as: C-7d2e41b09a, event: correction, project: billing-api, client: codex, found_by: model, model: claude, reach: paths, suggested_paths: ["migrations/**"], summary: "Leave merged migrations unchanged", said: "why are you rewriting an old migration?? once it's merged it's frozen"}
    - {hours: 20, same_as: C-7d2e41b09a, event: correction, project: billing-api, client: gemini, found_by: model, model: claude, reach: paths, suggested_paths: ["migrations/**"], summary: "Fix a schema mistake with a follow-up revision", said: "fix it forward with another revision pls, we never edit history in there"}
    - {hours: 19, event: note, project: billing-api, summary: "The staging database felt slow on Tuesday afternoon"}
    - {hours: 18, event: correction, project: grocery-pal, client: codex, found_by: agent, summary: "Ask before adding a runtime dependency", said: "check with me before you pull in another package"}

# What the suggested checks are tested on.
transcripts:
  - hours: 150
    id: refund-webhook
    client: claude
    project: billing-api
    turns:
      - said: Handle the refund webhook, with a test
        ran: [git switch -c refund-webhook, rg handle_payment, cat app/webhooks/payments.py, uv sync, uv run pytest -q, uv run ruff check, git diff, git add app tests, 'git commit -m "Handle refunds"', git push -u origin refund-webhook]
      - said: Fold the typo fix into that commit
        ran: [git add app/webhooks/payments.py, git commit --amend --no-edit, git push -f origin refund-webhook, gh pr view]
  - hours: 29.3
    id: rebase-search
    client: claude
    project: grocery-pal
    turns:
      - said: Rebase the search branch on develop
        ran: [git status, git fetch origin, git rebase origin/develop, pnpm install, pnpm test, git push --force origin search]
      - said: never plain --force after a rebase, use --force-with-lease
        ran: [git fetch origin, git log --oneline origin/search, git push --force-with-lease origin search]

# Each gets what `recall` gives at its start, then for its path. `helped` votes for the path's rules. What it `tries`
# meets the real checks, and is never run.
sessions:
  - {hours: 110, id: s1, client: claude, project: billing-api, path: migrations/versions/0002_refunds.py, helped: yes}
  - {hours: 97, id: s2, client: claude, project: grocery-pal, path: src/sw.ts, tries: [git add -A]}
  - {hours: 94, id: s3, client: codex, project: grocery-pal, path: e2e/checkout.spec.ts, tries: ["sed -i s/number/string/ src/generated/client.ts"]}
  - {hours: 78, id: s4, client: codex, project: billing-api, path: app/webhooks/payments.py, helped: yes, tries: ["echo >> app/webhooks/payments.py", git commit -am Retry, uv run pytest, git commit -am Retry]}
  - {hours: 74, id: s5, client: gemini, project: billing-api, path: migrations/versions/0001_invoices.py, tries: [git add -A]}
  - {hours: 53, id: s6, client: claude, project: grocery-pal, path: src/sw.ts, helped: yes, tries: [rm src/generated/client.ts, rm src/generated/client.ts]}
  - {hours: 50, id: s7, client: pi, project: billing-api, path: app/webhooks/payments.py}
  - {hours: 28, id: s8, client: codex, project: billing-api, path: migrations/versions/0002_refunds.py, helped: yes, tries: ["echo 'CREATE INDEX by_day ON refunds (day)' > migrations/versions/0003.sql"]}
  - {hours: 6, id: s9, client: claude, project: grocery-pal, path: src/search/index.ts, tries: [git add -A]}

inbox:
  - {hours: 5, event: note, project: grocery-pal, summary: "Session started"}
  - {hours: 4, event: failure, project: grocery-pal, summary: "Start the dev server with `--strictPort`; an old one from another worktree held port 5173"}
  - {hours: 4, event: note, project: grocery-pal, summary: "Done, looks good"}
  - {hours: 3, event: correction, skill_slug: testing, summary: "Never say that the tests pass without running them; quote the summary line"}
  - {hours: 2, event: failure, project: billing-api, summary: "Take a currency's exponent from the currency table; dividing by 100 showed ¥1200 as ¥12.00"}
  - {hours: 1, event: note, project: billing-api, summary: "Session ended (41 tool calls, 6 files changed)"}
