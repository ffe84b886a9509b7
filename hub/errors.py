"""The errors that a user can do something about. Each door has one handler that shows them."""


class HubError(Exception):
    """A cause and its remedy. Scripts match on `code`, so the wording is free to improve."""

    status = 400

    def __init__(self, code: str, cause: str, remedy: str, *, field: str | None = None) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.code = code
        self.cause = cause
        self.remedy = remedy
        self.field = field  # the name of the field at fault, where a form shows the error


class Invalid(HubError):
    """The input is wrong in itself."""


class Unauthorized(HubError):
    status = 401


class Forbidden(HubError):
    status = 403


class NotFound(HubError):
    status = 404


class Refused(HubError):
    """The input is fine, but the state of things does not allow it now."""

    status = 409


class TooLarge(HubError):
    status = 413


class Unavailable(HubError):
    """The disk, the database or a remote hub failed; the same request may work later."""

    status = 503


def from_os_error(error: OSError) -> Unavailable:
    where = f" ({error.filename})" if error.filename else ""
    return Unavailable(
        "file_error",
        f"{error.strerror or error}{where}.",
        "Check the free space and the permissions there, then try again; `chain doctor` checks both.",
    )


def as_hub_error(error: HubError | OSError) -> HubError:
    return error if isinstance(error, HubError) else from_os_error(error)
