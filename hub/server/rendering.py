"""Pages. They are rendered here, in the handler's thread, so that a long one does not hold up other requests."""

import secrets
import string
from datetime import datetime
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader
from litestar import MediaType, Request, Response
from litestar.response import Redirect
from markupsafe import Markup, escape

from hub import __version__
from hub.checks.levels import LEVELS, stops
from hub.errors import HubError
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.destinations import DESTINATIONS
from hub.home.paths import bundled, with_tilde
from hub.home.text import counted, printable, shorten
from hub.matching.scope_kinds import SCOPE_KINDS
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.check_words import shown_check
from hub.server.diffs import split_diff
from hub.server.forms import PAGE, sent_form
from hub.server.remedies import kept_error, on_page, without_commands

WebRequest = Request[Any, Any, Any]
Page = Response[str]

_SECTIONS = {  # each one's path, and the role that it needs
    "Pipeline": ("/", "reviewer"),
    "Memory": ("/memory", "reviewer"),
    "Knowledge": ("/knowledge", "agent"),
    "Insights": ("/insights", "reviewer"),
    "Settings": ("/settings", "reviewer"),
}
_NOTICE_COOKIE = "chain_notice"


def page(
    request: WebRequest,
    template: str,
    *,
    status_code: int = 200,
    refused: HubError | None = None,
    **context: Any,
) -> Page:
    """Answer with a whole page, which shows the notice that the redirect before it left.

    If the request's form was `refused`, it is filled in again and gets its error.
    """
    notice = unquote(request.cookies.get(_NOTICE_COOKIE, ""))
    context.setdefault("notice", notice)
    refused = refused or request.state.get("redrawn_for")
    html = render(request, template, is_refused=refused is not None, **context)
    if refused:
        html = _refilled(request, html, refused)
    reply = Response(html, status_code=status_code, media_type=MediaType.HTML)
    if notice:
        reply.delete_cookie(_NOTICE_COOKIE)
    return reply


def _refilled(request: WebRequest, html: str, error: HubError) -> str:
    from hub.server.refilling import Redrawn  # few requests need an HTML parser

    sent = sent_form(request)
    redrawn = Redrawn(html, request.state.get("sent_to", request.scope["path"]), sent)
    redrawn.refill()
    lost = [] if redrawn.has_form else sent.sentences()
    redrawn.show(render(request, "refusal.html", error=error, lost=lost), on_page(error).fields)
    return redrawn.html()


def render(request: WebRequest, template: str, **context: Any) -> str:
    caller = request.state.get("caller")  # none for an address that no route has
    sections = {}
    for name, (path, role) in _SECTIONS.items():
        if caller is None or caller.may(role):
            sections[name] = path

    def link(**changes: object) -> str:
        """Return this page's address with some values of its query changed."""
        query = dict(request.query_params) | changes
        return address(request.scope["path"], **query)

    context.setdefault("link", link)
    context["page_address"] = page_address(request)
    html = _templates.get_template(template).render(request=request, caller=caller, sections=sections, **context)
    return html.encode(errors="replace").decode()  # a file's name may hold bytes that are not text


def redirect(path: str, notice: str = "") -> Redirect:
    """Answer a form by sending the browser to a page, which shows `notice` once."""
    reply = Redirect(path, status_code=303)
    if notice:
        text = quote(shorten(notice, 300), errors="replace")
        reply.set_cookie(_NOTICE_COOKIE, text, max_age=60, httponly=True, samesite="strict")
    return reply


def back(request: WebRequest, notice: str = "", *, anchor: str = "") -> Redirect:
    """Answer a form by returning to the page that it was on."""
    fragment = f"#{quote(anchor)}" if anchor else ""
    return redirect((page_address(request) or "/") + fragment, notice)


def page_address(request: WebRequest) -> str:
    """Return the path and query of the page that is asked for, or that the form was on. It is "" if unknown."""
    if request.method != "POST":
        query = request.scope["query_string"].decode(errors="replace")
        parts = SplitResult("", "", quote(request.scope["path"], errors="replace"), query, "")
    else:
        parts = _split(sent_form(request).text(PAGE) or request.headers.get("referer", ""))
    if not parts.path:
        return ""
    path = "/" + parts.path.lstrip("/\\")  # never `//host`
    whole = f"{path}?{parts.query}" if parts.query else path
    return quote(whole, safe=string.punctuation, errors="replace")


def is_swap(request: WebRequest) -> bool:
    """Return whether a script sent the form, and wants only the parts of the page that changed."""
    return "chain-swap" in request.headers


def referring_query(request: WebRequest) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(page_address(request)).query))


def address(path: str, **query: object) -> str:
    """Join a path and those of the query's values that are set."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    if not given:
        return quote(path)
    return f"{quote(path)}?{urlencode(given, errors='replace')}"


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")


def _ago(moment: str | datetime | None) -> Markup:
    parsed = parse_time(moment) if isinstance(moment, str) else moment
    if parsed is None:
        return Markup()
    element = Markup('<time datetime="{}" title="{:%Y-%m-%d %H:%M} UTC">{}</time>')
    return element.format(iso(parsed), parsed, _time_in_words(parsed))


def _time_in_words(moment: datetime) -> str:
    age = now() - moment.timestamp()
    span = abs(age)
    if span >= 30 * DAY:
        return f"{moment.day} {moment:%b %Y}"
    for seconds, unit in ((DAY, "d"), (3600, "h"), (60, "min")):
        if span >= seconds:
            amount = f"{int(span // seconds)} {unit}"
            return f"{amount} ago" if age > 0 else f"in {amount}"
    return "just now" if age >= 0 else "in a moment"


def _day(moment: str) -> str:
    parsed = parse_time(moment)
    return f"{parsed:%A} {parsed.day} {parsed:%B}" if parsed else moment


def _prose(text: str) -> Markup:
    """Set the text's `code` as code, and spell out its invisible characters. Nothing else in it is markup."""
    text = printable(text)
    parts = text.split("`")
    is_unpaired = len(parts) % 2 == 0
    if is_unpaired or "" in parts[1::2]:
        return escape(text)
    parts[1::2] = [Markup("<code>{}</code>").format(code) for code in parts[1::2]]
    return Markup().join(parts)


_templates = Environment(
    loader=FileSystemLoader(bundled("web", "templates")), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.globals |= {
    "address": address,
    "destinations": DESTINATIONS,
    "kept_error": kept_error,
    "levels": LEVELS,
    "lifecycle": lifecycle,
    "on_page": on_page,
    "random_mark": lambda: secrets.token_urlsafe(12),
    "scope_kinds": SCOPE_KINDS,
    "shown_check": shown_check,
    "split_diff": split_diff,
    "stops": stops,
    "version": __version__,
}
_templates.filters |= {
    "ago": _ago,
    "counted": counted,
    "day": _day,
    "number": "{:,}".format,
    "printable": printable,
    "prose": _prose,
    "tilde": with_tilde,
    "without_commands": without_commands,
}
