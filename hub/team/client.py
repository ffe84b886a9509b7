"""A laptop's connection to its team hub."""

import time
from typing import TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from hub import __version__
from hub.errors import HubError, Invalid, Refused, Unauthorized, Unavailable
from hub.home.text import one_line, shorten

T = TypeVar("T")

_PAUSES = (0.2, 0.6, 1.5)  # before each further try; enough for a proxy to pass over a replica that has gone
_PASSING = (502, 503, 504)


class SlowDown(Unavailable):
    def __init__(self, seconds: int) -> None:
        remedy = f"Nothing is lost. Sync again in {seconds} s, or leave it to the next session."
        super().__init__("rate_limited", "The team hub takes no more captures from this token for now.", remedy)
        self.seconds = seconds


class HubClient:
    def __init__(self, url: str, token: str, *, patient: bool = True) -> None:
        self.url = url
        self._pauses = _PAUSES if patient else ()
        headers = {
            "authorization": f"Bearer {token}",
            "user-agent": f"chain/{__version__}",
            "content-type": "application/json",
        }
        # Loading the trusted certificates takes longer than most syncs, and plain HTTP never looks at them.
        self._http = httpx.Client(
            base_url=url,
            headers=headers,
            timeout=httpx.Timeout(30 if patient else 5, connect=5),
            verify=url.startswith("https:"),
        )

    def __enter__(self) -> "HubClient":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def ask(self, path: str, reply: type[T], body: object = None) -> T:
        """GET, or POST if there is a body. Every route that sync uses may be called twice."""
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        response = self._send(path, content)
        if response.status_code == 429:
            wait = response.headers.get("retry-after", "")
            is_seconds = wait.isascii() and wait.isdecimal() and len(wait) < 9
            raise SlowDown(int(wait) if is_seconds else 60)
        if not response.is_success:
            raise self._refusal(response)
        try:
            return msgspec.json.decode(response.content, type=reply)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise self.not_a_hub() from None

    def not_a_hub(self) -> Refused:
        remedy = "Check the address with `chain remote`, and that this network does not want a login first."
        return Refused("not_a_hub", f"{self.url} does not answer as a Chain hub does.", remedy)

    def _send(self, path: str, content: bytes | None) -> httpx.Response:
        method = "GET" if content is None else "POST"
        pauses = iter(self._pauses)
        while True:
            pause = next(pauses, None)
            try:
                response = self._http.request(method, path, content=content)
                if response.status_code not in _PASSING or pause is None:
                    return response
            except httpx.HTTPError as error:
                if pause is None or isinstance(error, httpx.TimeoutException):
                    reason = str(error).rstrip(".") or "no answer"
                    cause = f"The team hub at {self.url} cannot be reached: {reason}."
                    raise Unavailable("hub_unreachable", cause, "Captures wait here for the next sync.") from None
            time.sleep(pause)

    def _refusal(self, response: httpx.Response) -> HubError:
        if response.status_code == 401:
            remedy = f"Ask one of its admins for a new one, then run `chain remote set {self.url}`."
            return Unauthorized("invalid_token", "The team hub does not accept this token.", remedy)
        if response.is_redirect:  # not followed: the token would go along
            cause = f"{self.url} redirects to {shorten(response.headers.get('location', ''), 200)}."
            return Refused("not_a_hub", cause, "Give the hub's own address to `chain remote set`.")
        try:
            said = shorten(one_line(msgspec.json.decode(response.content)["error"]), 400)
        except (msgspec.DecodeError, UnicodeDecodeError, LookupError, TypeError, AttributeError):
            said = f"{response.reason_phrase}."
        if response.status_code in (404, 405):
            return self.not_a_hub()
        kind = Unavailable if response.status_code >= 500 else Refused
        return kind("hub_failed", f"The team hub answered {response.status_code}: {said}", "Nothing is lost here.")


def clean_url(given: str) -> str:
    """Return the scheme, host and port of what was pasted, which may be any of the hub's pages."""
    remedy = "Give it as https://chain.example.com, and the token apart from it."
    try:
        parts = urlsplit(given.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
        if usable and parts.netloc.isprintable() and " " not in parts.netloc:
            return str(httpx.URL(f"{parts.scheme}://{parts.netloc.lower()}"))
    except (ValueError, httpx.InvalidURL):
        pass
    raise Invalid("invalid_url", "That is not a hub's address.", remedy)
