"""Which host a URL reaches, and whether a `WebFetch(domain:...)` pattern covers it."""

import re

_URL = re.compile(r"(?:([a-z][a-z0-9+.-]*):(?=[/\\]))?([/\\]*)([^/\\?#]*)(\\?)", re.IGNORECASE)
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::[0-9]*)?")
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")
_ENDS_IN_NUMBER = re.compile(r"(?:.*\.)?(?:[0-9]+|0x[0-9a-f]*)")
_DOTTED_QUAD = re.compile(r"(?:(?:0|[1-9][0-9]{0,2})\.){3}(?:0|[1-9][0-9]{0,2})")
_LONGEST_HOST = 255


def host_of(url: str) -> tuple[str | None, bool]:
    """The URL's likeliest host, and whether it is a web address that every client reads that way."""
    match = _URL.match(url.strip())
    assert match is not None  # every part is optional
    scheme, slashes, authority, backslash = match.groups()
    address = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    host = _canonical(address[1]) if address else None
    is_plain = (scheme or "").lower() in ("http", "https") and slashes == "//" and not backslash
    return host, host is not None and is_plain and authority.isprintable() and " " not in authority


def _canonical(host: str) -> str | None:
    if len(host) > _LONGEST_HOST:
        return None
    try:
        if host.startswith("["):
            from ipaddress import IPv6Address  # slow to import, and seldom needed

            address = IPv6Address(host[1:-1])
            return str(address.ipv4_mapped or f"[{address}]")
        if not host.isascii():
            # The two versions of IDNA send these letters to different hosts.
            if re.search("[ßẞς\u200c\u200d]", host):
                return None
            host = host.encode("idna").decode()
    except ValueError:
        return None
    host = host.lower().removesuffix(".")
    # Clients read `0x7f.1` and `2130706433` as addresses, but not all alike.
    is_odd_address = _ENDS_IN_NUMBER.fullmatch(host) and not _DOTTED_QUAD.fullmatch(host)
    return host if _NAME.fullmatch(host) and not is_odd_address else None


class DomainPattern:
    """A rule's domain. A `broad` one, for deny and ask, includes its subdomains."""

    def __init__(self, text: str, *, broad: bool) -> None:
        if not text.startswith("domain:"):
            raise ValueError("write the host as `domain:example.com`")
        name = text.removeprefix("domain:").strip()
        self._any = name == "*"
        self._itself = not name.startswith("*.")
        self._subdomains = broad or not self._itself
        self._host = _canonical(name.removeprefix("*."))
        if self._host is None and not self._any:
            raise ValueError(
                "a domain is a host such as `example.com` or `*.example.com`, with no port or path"
            )

    def matches(self, host: str) -> bool:
        if host == self._host:
            return self._itself
        return self._any or (self._subdomains and host.endswith(f".{self._host}"))
