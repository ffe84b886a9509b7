"""The verbs of software work, and the way back from `skipped`, `skips` or `skipping` to `skip`."""

import re

# Verbs that double their last letter before -ed and -ing.
_DOUBLING = """
ban begin cap chmod commit cut debug dig drop dub embed emit flag flip forget format get grep gzip hit let log map
omit pad permit pin plan plug pop prefer prep put refer run scan scrap set ship shut skim skip slip split step stop
strip stub submit swap tag transfer trim wrap zip
"""
_REGULAR = """
abandon abort accept access act activate add address adjust adopt alias align allocate allow alter amend analyse
analyze annotate announce answer apologise apologize append apply approve archive argue ask assert assign assume
attach attempt audit authenticate automate avoid await back backfill bake base batch benchmark bisect blame block boot
bound branch bump bundle bury bypass cache calculate call cancel capitalise capitalize capture carry chain change
check checkout cherry-pick cite claim clarify clean clear clobber clone close collapse collect combine comment compare
compile complete compress compute concatenate conclude configure confirm confuse connect consider consult continue
convert copy correct corrupt count cover create declare decode decrease default defer define delay delegate delete
depend deploy deprecate derive describe design destroy detect develop diff disable discard discuss dismiss display
disregard document downgrade download draft drain dump duplicate echo edit email enable encode encrypt end enforce
ensure enter escalate escape estimate evaluate exceed exclude execute exit expand expect explain export expose extend
extract fabricate fail fake favor favour fetch file fill filter finish fix flatten flush focus fold follow force
force-push fork forward gate generate grant group guard guess hallucinate hand-edit hand-roll handle hard-code
hardcode hash ignore implement import include increase indent index inherit initialise initialize inject inline insert
inspect install interpolate interrupt introduce invalidate invent investigate invoke isolate iterate join justify kill
label land launch leak limit link lint list load lock look loop loosen lower maintain mark mask match measure mention
merge migrate minimise minimize mirror miss mix mock modify monitor monkeypatch mount move mutate mute name narrow
nest normalise normalize note notify obey offer open optimise optimize order overlook pack package paginate paper
parse pass paste patch pause persist pick ping pipe place point poll post prefix prepare prepend present preserve
pretend prevent preview print proceed profile promise prompt propagate propose protect prove provide prune publish
pull purge push query queue quote raise reach rebase record redact redirect reduce refactor reference refresh refuse
register reject relax release rely remember remind remove render repeat replace reply report reproduce request require
reserve resolve respect respond restore restrict return revert review revoke roll rotate round route rush sanitise
sanitize save scaffold scale schedule scope search seed select separate serialise serialize serve share show sign
silence simplify snapshot sort source spawn specify squash stage start stash state stay store stream suggest summarise
summarize supply support suppress surface swallow switch symlink sync talk target test throttle tidy touch trace track
translate treat trigger truncate trust try turn tweak type update upgrade upload use validate vendor verify version
wait walk warn watch weaken widen wipe wire work
"""
_IRREGULAR = """
begin:began:begun bind:bound break:broke:broken bring:brought build:built cast:cast catch:caught choose:chose:chosen
cut:cut dig:dug do:did:done feed:fed find:found forget:forgot:forgotten freeze:froze:frozen get:got:gotten
give:gave:given go:went:gone hide:hid:hidden hit:hit hold:held keep:kept leave:left let:let lose:lost make:made
mistake:mistook:mistaken pay:paid put:put quit:quit read:read ride:rode:ridden run:ran:run say:said see:saw:seen
send:sent set:set shut:shut sleep:slept speak:spoke:spoken spend:spent spin:spun split:split stick:stuck
take:took:taken tear:tore:torn tell:told think:thought throw:threw:thrown understand:understood write:wrote:written
"""
_PREFIXES = ("", "re", "re-", "un", "over", "over-", "mis", "de", "pre", "auto-", "double-")
# Endings that give away the plain form of a verb that is not listed.
_ENDINGS = (
    (r"(\w+if)ied", r"\1y"),
    (r"(\w{2,}(?:iz|is|[^eo]at|ur|ut|ac|uc|rg|dg|rs|bl|pl|tl|gl|v|od|ud))ed", r"\1e"),
    (r"(\w+(?:ck|sh|ch|ss|ct|rt|nt|st|pt|ft|lt|nd|rd|rm|rn|rk|nk|mp|er|ow|ay|oy|x))ed", r"\1"),
    (r"(\w+([bdgmnpt]))\2ed", r"\1"),
)


def _tables() -> tuple[set[str], dict[str, str], dict[str, str], dict[str, str]]:
    doubling = set(_DOUBLING.split())
    irregular = {entry.split(":")[0]: entry.split(":")[1:] for entry in _IRREGULAR.split()}
    plain = doubling | set(_REGULAR.split()) | set(irregular)
    past: dict[str, str] = {}
    third, gerund = {}, {}
    for verb in sorted(plain):
        stem = verb + verb[-1] if verb in doubling else verb.removesuffix("e")
        consonant_y = re.search("[^aeiou]y$", verb)
        past |= dict.fromkeys(irregular.get(verb) or [verb[:-1] + "ied" if consonant_y else stem + "ed"], verb)
        sibilant = verb.endswith(("s", "sh", "ch", "x", "o"))
        third[verb[:-1] + "ies" if consonant_y else verb + ("es" if sibilant else "s")] = verb
        gerund[stem + "ing"] = verb
    return plain, past, third, gerund


_PLAIN, _PAST, _THIRD, _GERUND = _tables()


def is_plain(word: str) -> bool:
    """Return whether an order could start with this word."""
    word = word.lower()
    return word == "be" or any(word.startswith(prefix) and word[len(prefix) :] in _PLAIN for prefix in _PREFIXES)


def from_past(word: str) -> str | None:
    word = word.lower()
    guesses = (match.expand(plain) for ending, plain in _ENDINGS if (match := re.fullmatch(ending, word)))
    return _look_up(_PAST, word) or (None if is_plain(word) else next(guesses, None))


def from_third_person(word: str) -> str | None:
    return _look_up(_THIRD, word.lower())


def from_gerund(word: str) -> str | None:
    return _look_up(_GERUND, word.lower())


def _look_up(forms: dict[str, str], word: str) -> str | None:
    found = (prefix for prefix in _PREFIXES if word.startswith(prefix) and word[len(prefix) :] in forms)
    prefix = next(found, None)
    return None if prefix is None else prefix + forms[word[len(prefix) :]]
