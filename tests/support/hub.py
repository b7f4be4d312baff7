"""A fake Hugging Face Hub on loopback, which implements the API calls that a download makes."""

import hashlib
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

API_ROUTE = re.compile(
    r"/api/(?P<kind>model|dataset)s/(?P<repo>[^/]+/[^/]+)/(?P<call>revision|tree|xet-read-token)/(?P<revision>[^/]+)"
)
FILE_ROUTE = re.compile(
    r"/(?:(?P<kind>dataset)s/)?(?P<repo>[^/]+/[^/]+)/(?P<call>resolve)/(?P<revision>[^/]+)/(?P<name>.+)"
)
XET_ROUTE = re.compile(r"/xet/(?P<call>v1/reconstructions|blocks)/(?P<digest>[0-9a-f]{64})")
LFS_SUFFIXES = (".safetensors", ".pdf", ".png", ".jpg")  # stored in LFS, and so listed by their SHA-256


@dataclass
class Repository:
    commit: str
    files: dict[str, bytes]
    token: str | None = None  # gated: only this token gets the files
    returned_commit: str | None = None  # returned instead of the requested commit
    damaged: set[str] = field(default_factory=set)  # served with wrong bytes of the right length
    unavailable: set[str] = field(default_factory=set)  # listed, but not served
    xet: bool = False  # large files are in Xet storage, for which the Hub issues tokens
    rate_limited_call: str | None = None  # the call that returns HTTP 429


def read_tree(root: Path):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


class Hub(ThreadingHTTPServer):
    """Use as a context manager. `downloads` names each file whose content was sent, and `calls` each call."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.downloads = []
        self.calls = []

    def add(self, kind, repo, commit, files, **options):
        self.repositories[kind, repo] = Repository(commit, files, **options)
        return self.repositories[kind, repo]

    def get_variables(self, home):
        """Return the variables that point a process at this hub, with its cache under `home` and no token."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN": "",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        request = API_ROUTE.fullmatch(path) or FILE_ROUTE.fullmatch(path)
        repository = request and self.server.repositories.get((request["kind"] or "model", request["repo"]))
        self.server.calls.append(request and request["call"])
        if xet_request := XET_ROUTE.fullmatch(path):
            self.send_from_xet(xet_request["call"], xet_request["digest"])
        elif not repository:
            self.send_hub_error(404, "RepoNotFound")
        elif request["revision"] not in (repository.commit, "main"):
            self.send_hub_error(404, "RevisionNotFound")
        elif request["call"] == repository.rate_limited_call:
            self.send_body(b"{}", 429, {"RateLimit": '"api";r=0;t=0'})
        elif request["call"] == "xet-read-token":
            token = {"X-Xet-Access-Token": "token", "X-Xet-Token-Expiration": int(time.time()) + 3600}
            self.send_body(b"{}", headers=token | {"X-Xet-Cas-Url": f"{self.server.url}/xet"})
        elif request["call"] == "revision":
            commit = repository.returned_commit or repository.commit
            self.send_body(json.dumps({"id": request["repo"], "sha": commit}).encode())
        elif request["call"] == "tree":
            self.send_body(
                json.dumps([build_tree_entry(*file, repository.xet) for file in repository.files.items()]).encode()
            )
        else:
            self.send_file(repository, request["name"])

    do_HEAD = do_GET  # noqa: N815

    def send_file(self, repository, name):
        if repository.token and self.headers["Authorization"] != f"Bearer {repository.token}":
            return self.send_hub_error(403, "GatedRepo")
        if name in repository.unavailable:
            return self.send_hub_error(410, "Gone")
        data = repository.files[name]
        entry = build_tree_entry(name, data)
        headers = {"X-Repo-Commit": repository.commit, "ETag": f'"{entry.get("lfs", entry)["oid"]}"'}
        if self.command == "GET":
            self.server.downloads.append(name)
        return self.send_body(bytes(len(data)) if name in repository.damaged else data, headers=headers)

    def send_from_xet(self, call, digest):
        """Each file is one block of one uncompressed chunk."""
        files = [data for repository in self.server.repositories.values() for data in repository.files.values()]
        data = next(data for data in files if hashlib.sha256(data).hexdigest() == digest)
        block, chunks = (b"\0" + len(data).to_bytes(3, "little")) * 2 + data, {"start": 0, "end": 1}
        if call == "blocks":
            return self.send_body(block, 206)
        location = {"url": f"{self.server.url}/xet/blocks/{digest}", "url_range": {"start": 0, "end": len(block) - 1}}
        terms = [{"hash": digest, "unpacked_length": len(data), "range": chunks}]
        reconstruction = {
            "offset_into_first_range": 0,
            "terms": terms,
            "fetch_info": {digest: [location | {"range": chunks}]},
        }
        return self.send_body(json.dumps(reconstruction).encode())

    def send_hub_error(self, status, code):
        self.send_body(b"{}", status, {"X-Error-Code": code})

    def send_body(self, body, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def build_tree_entry(name, data, xet=False):
    entry = {"type": "file", "path": name, "size": len(data)}
    if not name.endswith(LFS_SUFFIXES):
        return entry | {"oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}
    lfs = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
    entry |= {"xetHash": lfs["oid"]} if xet else {}
    return entry | {"oid": hashlib.sha1(lfs["oid"].encode()).hexdigest(), "lfs": lfs}
