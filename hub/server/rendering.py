"""Pages. They are rendered here, in the handler's thread, so that a long one does not hold up other requests."""

from datetime import datetime
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader
from litestar import MediaType, Request, Response
from litestar.response import Redirect
from markupsafe import Markup, escape

from hub import __version__
from hub.checks.levels import LEVELS, stops
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.destinations import DESTINATIONS
from hub.home.paths import bundled, with_tilde
from hub.home.text import counted, printable, shorten
from hub.matching.scope_kinds import SCOPE_KINDS
from hub.pipeline.proposals import lifecycle
from hub.pipeline.review.check_words import shown_check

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


def page(request: WebRequest, template: str, *, status_code: int = 200, **context: Any) -> Page:
    """Answer with a whole page, which shows the notice that the redirect before it left."""
    notice = unquote(request.cookies.get(_NOTICE_COOKIE, ""))
    context.setdefault("notice", notice)
    html = render(request, template, **context)
    reply = Response(html, status_code=status_code, media_type=MediaType.HTML)
    if notice:
        reply.delete_cookie(_NOTICE_COOKIE)
    return reply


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
    came_from = _referrer(request)
    path = "/" + came_from.path.lstrip("/\\")  # never `//host`
    target = came_from._replace(scheme="", netloc="", path=path, fragment=quote(anchor))
    return redirect(target.geturl(), notice)


def is_swap(request: WebRequest) -> bool:
    """Return whether a script sent the form, and wants only the parts of the page that changed."""
    return "chain-swap" in request.headers


def referring_query(request: WebRequest) -> dict[str, str]:
    return dict(parse_qsl(_referrer(request).query))


def address(path: str, **query: object) -> str:
    """Join a path and those of the query's values that are set."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    if not given:
        return quote(path)
    return f"{quote(path)}?{urlencode(given, errors='replace')}"


def _referrer(request: WebRequest) -> SplitResult:
    try:
        return urlsplit(request.headers.get("referer", ""))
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
    "levels": LEVELS,
    "lifecycle": lifecycle,
    "scope_kinds": SCOPE_KINDS,
    "shown_check": shown_check,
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
}
