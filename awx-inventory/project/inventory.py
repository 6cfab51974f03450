#!/usr/bin/env python3
# Prints Kabang's /inventory for Ansible and AWX. It needs Python 3.9 and nothing else.
#
# TERRABOARD_URL, TERRABOARD_TOKEN and TERRABOARD_CA_FILE say where the server is; KABANG_* variables hold the options.
# The collection's plugin fetches through a copy of this file, so the two cannot differ.
#
# When a script cannot start, Ansible reads it as an INI inventory. An import statement is not valid INI, so one must
# stay the first line that is not a comment.
import argparse
import ast
import base64
import difflib
import gzip
import http.client
import json
import os
import re
import ssl
import sys
import time
import urllib.parse
import urllib.request
import zlib

FILTERS = (
    "project",
    "service",
    "application",
    "environment",
    "zone",
    "account",
    "deployment",
    "status",
    "workspace",
    "source",
    "labels",
)
OPTIONS = ("address", "group_by", "group_names", "layout", "allow_empty", "allow_incomplete")
SETTINGS = {f"KABANG_{name.upper()}": name for name in (*FILTERS, *OPTIONS, "timeout", "retries")}
CONNECTION = {
    "TERRABOARD_URL": "terraboard_url",
    "TERRABOARD_TOKEN": "terraboard_token",
    "TERRABOARD_CA_FILE": "ca_file",
}
SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
MAX_ANSWER_BYTES = 1 << 30
MOST_NAMED = 20


class InventoryError(Exception):
    """Why there is no inventory."""


class PassingError(InventoryError):
    """A failure that another attempt may not meet."""


def refuse_misspelling(variable):
    """A misspelt filter would silently widen the inventory. Other KABANG_* variables belong to the server."""
    name = variable.upper()
    if variable in SETTINGS or not name.startswith("KABANG_"):
        return
    if name.startswith("KABANG_LABEL"):
        raise InventoryError(f"{variable} is not an option. Filter by label with KABANG_LABELS=key=value")
    written = name[len("KABANG_") :].lower()
    in_full = [each for each in SETTINGS.values() if len(written) >= 3 and each.startswith(written)]
    near = in_full or difflib.get_close_matches(written, SETTINGS.values(), 1, 0.8)
    if near:
        raise InventoryError(f"{variable} is not an option. Did you mean KABANG_{near[0].upper()}?")


def read_environment(environment):
    """An empty variable counts as unset, except that an empty filter is kept, to be refused."""
    for variable in environment:
        refuse_misspelling(variable)
    return {
        name: environment[variable].strip()
        for variable, name in {**SETTINGS, **CONNECTION}.items()
        if variable in environment and (environment[variable].strip() or name in FILTERS)
    }


def text_of(name, value):
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, (str, int, float)):
        raise InventoryError(f"{name} holds {value!r} where a single value belongs")
    return str(value).strip()


def structure_of(name, value):
    """AWX turns source variables into text with str(), so a list arrives as ['a', 'b']. Other text is a,b."""
    if not isinstance(value, str):
        return value
    if not value.startswith(("[", "{")):
        return [item for item in value.split(",") if item.strip()]
    try:
        return ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        raise InventoryError(f"{name} is not a list such as a,b or ['a', 'b']") from None


def pairs_of(name, value):
    """An empty list gives one empty value: the server must refuse a filter then, and not miss it."""
    return [(name, text_of(name, item)) for item in (value or [""] if isinstance(value, list) else [value])]


def label_pairs(labels):
    if isinstance(labels, dict) and labels:
        entries = labels.items()
    else:
        entries = [item.split("=", 1) for _, item in pairs_of("labels", labels or [])]
    if any(len(entry) != 2 for entry in entries):
        raise InventoryError("labels must look like tier=web,team=pay or {'tier': 'web'}")
    return [pair for key, value in entries for pair in pairs_of(f"labels.{text_of('labels', key)}", value)]


def parameters_of(name, value):
    if name == "labels":
        return label_pairs(structure_of(name, value))
    if name == "group_by" or name in FILTERS:
        return pairs_of(name, structure_of(name, value))
    text = text_of(name, value)
    return [(name, text.lower() if name.startswith("allow_") else text)]


def seconds_of(timeout):
    text = text_of("timeout", timeout)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        text += "s"
    part = r"(\d+(?:\.\d+)?)(ms|[smhd])"
    seconds = sum(float(count) * SECONDS_IN[unit] for count, unit in re.findall(part, text))
    if not seconds or not re.fullmatch(f"(?:{part})+", text):
        raise InventoryError(f"timeout must be a duration above zero, such as 30s or 2m, not {text!r}")
    return seconds


def retries_of(retries):
    text = text_of("retries", retries)
    if not re.fullmatch(r"[0-9]{1,3}", text):
        raise InventoryError(f"retries must be a whole number below 1000, not {text!r}")
    return int(text)


def split_url(text):
    if not text:
        raise InventoryError("Set TERRABOARD_URL to the address of Kabang, such as http://127.0.0.1:8080")
    try:
        url = urllib.parse.urlsplit(text)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not (url.query or url.fragment):
            return url
    except ValueError:
        pass
    # The text is not repeated: it may hold a password.
    raise InventoryError("Kabang's URL must look like http://HOST:PORT or https://HOST/PREFIX, with no query")


def authorization_of(url, token):
    if url.username or url.password:
        if token:
            raise InventoryError("Give either a token or a user and password in Kabang's URL, not both")
        login = urllib.parse.unquote_to_bytes(f"{url.username}:{url.password or ''}")
        return f"Basic {base64.b64encode(login).decode()}"
    if token and not re.fullmatch(r"[ -~]+", token):
        raise InventoryError("The token holds a line break or a character outside ASCII")
    return f"Bearer {token}" if token else None


def opener_for(url, ca_file):
    """It has no handler for redirects, so the token goes to this URL and nowhere else."""
    try:
        context = ssl.create_default_context(cafile=ca_file) if url.scheme == "https" else None
    except OSError as error:
        raise InventoryError(f"Cannot use the CA file {ca_file}: {error}") from None
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=context))
    opener.add_handler(urllib.request.UnknownHandler())
    # A proxy's loopback is not ours.
    if not re.fullmatch(r"localhost|127(\.\d+){3}|::1", url.hostname):
        opener.add_handler(urllib.request.ProxyHandler())
    return opener


def read_all(stream, deadline):
    """A socket's time-out starts again with every byte, so the deadline is checked here."""
    body = bytearray()
    while chunk := stream.read1(1 << 20):
        body += chunk
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
        if len(body) > MAX_ANSWER_BYTES:
            raise InventoryError("The answer is larger than 1 GiB. Split the inventory with filters")
    return body


def parse_json(body):
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


class Client:
    """Fetches the inventory that some settings describe."""

    def __init__(self, settings):
        url = split_url(settings.get("terraboard_url"))
        names = [name for name in (*FILTERS, *OPTIONS) if name in settings]
        parameters = [each for name in names for each in parameters_of(name, settings[name])]
        prefix = urllib.parse.quote(url.path.rstrip("/"), safe="/%:@+=,;")
        self.place = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{prefix}/inventory"
        self.url = f"{self.place}?{urllib.parse.urlencode(parameters)}".rstrip("?")
        self.allow_empty = ("allow_empty", "true") in parameters
        self.wants_maintenance = ("status", "maintenance") in parameters
        self.authorization = authorization_of(url, (settings.get("terraboard_token") or "").strip())
        self.opener = opener_for(url, settings.get("ca_file"))
        self.timeout = seconds_of(settings.get("timeout", "60s"))
        self.retries = retries_of(settings.get("retries", 3))

    def fetch(self):
        """The document as bytes, and parsed."""
        for attempt in range(self.retries):
            try:
                return self._fetch_once()
            except PassingError:
                time.sleep(min(2**attempt, 30))
        return self._fetch_once()

    def leave_out_disabled(self, document):
        """Takes disabled hosts out of a document, as AWX does for a job, and gives the warning if there were any."""
        # Only AWX acts on kabang_enabled, and it deletes what a sync omits. It sets this variable in every sync.
        if os.environ.get("INVENTORY_UPDATE_ID"):
            return None
        hostvars = document["_meta"]["hostvars"]
        left_out = {}
        for host, variables in list(hostvars.items()):
            reason = variables.get("kabang_disabled_reason", "disabled")
            if variables.get("kabang_enabled") is False and not (reason == "maintenance" and self.wants_maintenance):
                left_out[host] = reason
                del hostvars[host]
        if not left_out:
            return None
        for name, group in document.items():
            if name != "_meta":
                group["hosts"] = [host for host in group["hosts"] if host not in left_out]
        named = ", ".join(f"{host} ({reason})" for host, reason in list(left_out.items())[:MOST_NAMED])
        more = f" and {len(left_out) - MOST_NAMED} more" if len(left_out) > MOST_NAMED else ""
        return f'Kabang left out disabled hosts: {named}{more}. "kabang explain HOST" says why.'

    def _fetch_once(self):
        response, body = self._exchange()
        document = parse_json(body)
        if response.status != 200:
            raise self._refusal(response, document)
        if document is None and response.headers.get_content_type() == "application/json":
            raise PassingError(f"The answer of {self.place} is cut off, or is not valid JSON")
        meta = document.get("_meta") if isinstance(document, dict) else None
        if not isinstance(meta, dict) or not isinstance(meta.get("hostvars"), dict):
            raise InventoryError(f"{self.place} did not answer with an inventory. Is a login page in the way?")
        if not meta["hostvars"] and not self.allow_empty:
            raise InventoryError(f"{self.place} lists no hosts, and allow_empty is not set")
        return body, document

    def _exchange(self):
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "kabang"}
        if self.authorization:
            headers["Authorization"] = self.authorization
        deadline = time.monotonic() + self.timeout
        try:
            with self.opener.open(urllib.request.Request(self.url, headers=headers), timeout=self.timeout) as response:
                body = read_all(response, deadline)
                if response.length:
                    raise PassingError(f"The answer of {self.place} is cut off")
            if response.headers.get("Content-Encoding", "").lower() == "gzip":
                body = gzip.decompress(body)
            return response, body
        except (http.client.IncompleteRead, EOFError, zlib.error):
            raise PassingError(f"The answer of {self.place} is cut off") from None
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, ssl.SSLCertVerificationError):
                fix = "Check the URL's host name, or give the certificate's authority in TERRABOARD_CA_FILE"
                raise InventoryError(f"Cannot trust {self.place}: {reason.verify_message}. {fix}") from None
            raise PassingError(f"Cannot reach {self.place}: {self._without_secret(str(reason))}") from None

    def _refusal(self, response, document):
        status = response.status
        if 300 <= status < 400:
            target = response.headers.get("Location", "").partition("?")[0]
            cause = f"it redirects to {target}, and redirects are not followed. Give Kabang's own URL"
        elif isinstance(document, dict) and "error" in document and "details" in document:
            cause = f"{document['error']}: {document['details']}"
        else:
            # The text of a foreign answer is not repeated: it may echo the request, credentials included.
            cause = 'not as Kabang does. Check that the URL is that of "kabang serve"'
        kind = PassingError if status >= 500 or status in (408, 429) else InventoryError
        return kind(f"{self.place} answered {status}, {self._without_secret(cause)}")

    def _without_secret(self, text):
        secret = (self.authorization or "").partition(" ")[2]
        return text.replace(secret, "(sensitive)") if len(secret) >= 8 else text


def main():
    parser = argparse.ArgumentParser(description="Prints the Ansible inventory of the Kabang at TERRABOARD_URL.")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--list", action="store_true", help="print every group and host (the default)")
    mode.add_argument("--host", metavar="NAME", help="print the variables of one host")
    host = parser.parse_args().host
    try:
        client = Client(read_environment(os.environ))
        body, document = client.fetch()
    except InventoryError as error:
        sys.exit(f"{parser.prog}: {error}")
    if warning := client.leave_out_disabled(document):
        print(warning, file=sys.stderr)
        body = f"{json.dumps(document)}\n".encode()
    if host is not None:
        hostvars = {name.lower(): variables for name, variables in document["_meta"]["hostvars"].items()}
        body = f"{json.dumps(hostvars.get(host.lower(), {}))}\n".encode()
    sys.stdout.buffer.write(body)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
