"""`adherence download-drugs`: the only code that reaches an address which the user did not name."""

import json
import os
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from adherence import __version__
from adherence.checksums import sha256
from adherence.errors import InputError
from adherence.inputs.discovery import check_folder
from adherence.inputs.earlier_codes import earlier_name, write_dropped
from adherence.inputs.layout import layouts
from adherence.inputs.vocabularies import open_vocabularies

ARCHIVES = {
    "ndctext.zip": "https://www.accessdata.fda.gov/cder",
    "ndc_excluded.zip": "https://www.accessdata.fda.gov/cder",
    # The one release of RxNorm that needs no licence.
    "RxNorm_full_prescribe_current.zip": "https://download.nlm.nih.gov/rxnorm",
}
RECORD = ".downloads.json"  # the SHA-256 of the files written here, which alone may be replaced
MOST_BYTES = 1 << 30
TIMEOUT_SECONDS = 60


def main(folder: Path, mirror: str | None) -> None:
    check_folder(folder)
    if mirror is not None:
        address = urlsplit(mirror)
        if address.scheme not in ("https", "http", "file") or address.username:
            raise InputError("--mirror must start with https://, http:// or file://, and hold no user name.")
    for name in ARCHIVES:
        _check_is_ours(folder / name)
        _check_is_ours(folder / earlier_name(name))
    failures = []
    for name, home in ARCHIVES.items():
        url = f"{(mirror or home).rstrip('/')}/{name}"
        print(f"Fetching {url}", flush=True)
        with TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
            fresh = Path(scratch) / name
            try:
                _fetch(url, fresh)
                _verify(fresh)
            except (InputError, OSError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
                cause = str(getattr(error, "reason", error)).rstrip(".")
                failures.append(f"{name} was not updated: {cause}.")
                continue
            _replace(fresh, folder / name)
        print(f"Wrote {folder / name}")
    if failures:
        raise InputError(
            "\n".join([*failures, "Try again, name a --mirror, or copy the archives into the folder."])
        )


def _recorded(folder: Path) -> dict[str, list[str]]:
    path = folder / RECORD
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. Delete it and the archives that it lists.") from None


def _check_is_ours(path: Path) -> None:
    is_ours = path.is_file() and sha256(path) in _recorded(path.parent).get(path.name, [])
    if path.is_symlink() or (path.exists() and not is_ours):
        raise InputError(f"{path} was not written by this command. Move it away to fetch a new one.")


def _fetch(url: str, path: Path) -> None:
    request = Request(url, headers={"User-Agent": f"adherence-warehouse/{__version__}"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
        while block := response.read(1 << 20):
            file.write(block)
            if file.tell() > MOST_BYTES:
                raise InputError(f"it is over the limit of {MOST_BYTES >> 20} MB.")
        file.flush()
        os.fsync(file.fileno())


def _verify(path: Path) -> None:
    sources = open_vocabularies(path, "the download")
    directories = [layout for layout in layouts() if layout.input == "drug_directory"]
    if not any(layout.recognises(source) for layout in directories for source in sources):
        raise InputError("the download holds no drug directory.")
    with zipfile.ZipFile(path) as archive:
        if archive.testzip():
            raise InputError("the download is damaged.")


def _replace(fresh: Path, target: Path) -> None:
    """The codes that the new archive lacks are saved first, so that a crash loses none."""
    earlier = target.with_name(earlier_name(target.name))
    older = [path for path in (target, earlier) if path.exists()]
    dropped = fresh.with_name(earlier.name)
    has_dropped = bool(older) and write_dropped(fresh, older, dropped)
    if has_dropped:
        _install(dropped, earlier)
    _install(fresh, target)
    if not has_dropped:
        earlier.unlink(missing_ok=True)


def _install(fresh: Path, target: Path) -> None:
    """Record both the old file and the new before the rename, so that either is ours after a crash."""
    _check_is_ours(target)
    digests = [sha256(path) for path in (fresh, target) if path.exists()]
    record = fresh.with_name(RECORD)
    record.write_text(json.dumps(_recorded(target.parent) | {target.name: digests}, indent=2))
    record.replace(target.with_name(RECORD))
    fresh.replace(target)
