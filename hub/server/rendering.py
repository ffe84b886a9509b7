"""Pages. They are rendered here, in the handler's thread, so that a long one does not hold up other requests."""

from datetime import datetime
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader
from litestar import MediaType, Request, Response
from litestar.response import Redirect
from markupsafe import Markup, escape

from hub import __version__
from hub.home.clock import DAY, iso, now, parse_time
from hub.home.paths import bundled, with_tilde
from hub.home.text import counted, printable, shorten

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
    """A whole page, with the notice that the redirect before it left."""
    notice = unquote(request.cookies.get(_NOTICE_COOKIE, ""))
    html = render(request, template, **{"notice": notice} | context)
    reply = Response(html, status_code=status_code, media_type=MediaType.HTML)
    if notice:
        reply.delete_cookie(_NOTICE_COOKIE)
    return reply


def render(request: WebRequest, template: str, **context: Any) -> str:
    caller = request.state.get("caller")  # none for an address that no route has
    context.setdefault("link", lambda **changes: address(request.scope["path"], **dict(request.query_params) | changes))
    html = _templates.get_template(template).render(
        request=request,
        caller=caller,
        sections={name: path for name, (path, role) in _SECTIONS.items() if not caller or caller.may(role)},
        **context,
    )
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
    return redirect(came_from._replace(scheme="", netloc="", path=path, fragment=quote(anchor)).geturl(), notice)


def is_swap(request: WebRequest) -> bool:
    """Whether a script sent the form, and wants only the parts of the page that changed."""
    return "chain-swap" in request.headers


def referring_query(request: WebRequest) -> dict[str, str]:
    return dict(parse_qsl(_referrer(request).query))


def address(path: str, **query: object) -> str:
    """A path with those of the query's values that are set."""
    pairs = urlencode({name: value for name, value in query.items() if value not in (None, "")}, errors="replace")
    return f"{quote(path)}?{pairs}" if pairs else quote(path)


def _referrer(request: WebRequest) -> SplitResult:
    try:
        return urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return urlsplit("")


def _ago(moment: str | datetime | None) -> Markup:
    parsed = parse_time(moment) if isinstance(moment, str) else moment
    if parsed is None:
        return Markup()
    age = now() - parsed.timestamp()
    span = abs(age)
    if span >= 30 * DAY:
        words = f"{parsed.day} {parsed:%b %Y}"
    elif span < 60:
        words = "just now" if age >= 0 else "in a moment"
    else:
        size, unit = next(step for step in ((DAY, "d"), (3600, "h"), (60, "min")) if span >= step[0])
        words = ("{} {} ago" if age > 0 else "in {} {}").format(int(span // size), unit)
    return Markup('<time datetime="{}" title="{:%Y-%m-%d %H:%M} UTC">{}</time>').format(iso(parsed), parsed, words)


def _day(moment: str) -> str:
    parsed = parse_time(moment)
    return f"{parsed:%A} {parsed.day} {parsed:%B}" if parsed else moment


def _prose(text: str) -> Markup:
    """Text with its `code` set as code and its invisible characters spelt out. Nothing else in it is markup."""
    parts = printable(text).split("`")
    if len(parts) % 2 == 0 or "" in parts[1::2]:
        return escape("`".join(parts))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


_templates = Environment(
    loader=FileSystemLoader(bundled("web", "templates")), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.globals |= {"address": address, "version": __version__}
_templates.filters |= {
    "ago": _ago,
    "counted": counted,
    "day": _day,
    "number": "{:,}".format,
    "printable": printable,
    "prose": _prose,
    "tilde": with_tilde,
}
