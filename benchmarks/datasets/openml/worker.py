"""The process that talks to OpenML. It keeps the `openml` package's globals, logging and pickles from the caller."""

import logging
import os
import re
import shutil
import signal
import tempfile
import warnings
from contextlib import suppress
from threading import Thread
from typing import Any

from benchmarks.datasets.openml.cache import CachedItem
from benchmarks.datasets.openml.server import PASSING_CODES, DownloadError, PassingError, Server
from benchmarks.errors import InputError

KEY_REFUSED = 103


def prepare(lifeline: Any) -> None:
    """Stay quiet, leave Ctrl-C to the parent, and end when the parent's end of the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    warnings.simplefilter("ignore")

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        shutil.rmtree(os.environ["OPENML_CACHE_DIR"], ignore_errors=True)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def download(server: Server, kind: str, subject: Any) -> CachedItem:
    """The entry, or a DownloadError that holds no secret."""
    try:
        from openml import config, exceptions
    except Exception as error:  # The import reads the user's config file, and the error can quote its key.
        raise DownloadError(
            f"the openml package did not start ({type(error).__name__}); check its config file"
        ) from None
    from benchmarks.datasets.openml.fetch import FETCHERS, as_failure, http_failure

    if config.server != server.api and not server.owns(config.server):
        config.apikey = ""
    config.server = server.api
    config.set_retry_policy("human", n_retries=1)
    config.set_root_cache_directory(tempfile.mkdtemp(dir=os.environ["OPENML_CACHE_DIR"]))  # it keeps bad replies
    try:
        return FETCHERS[kind](server, subject)
    except InputError:
        raise
    except exceptions.OpenMLPrivateDatasetError:
        failure = DownloadError("it is private, and no valid OpenML key of its owner is configured")
    except exceptions.OpenMLServerException as error:
        if error.code == KEY_REFUSED and config.apikey:  # OpenML refuses even public data to an outdated key.
            config.apikey = ""
            return download(server, kind, subject)
        reason = f"{error.message.removesuffix(' - None').strip('. ')} (OpenML error {error.code})"
        failure = PassingError(reason) if error.code in PASSING_CODES else DownloadError(reason)
    except Exception as error:  # The package meets a malformed reply with whatever its parsers raise.
        reply = re.search(r"Status code: (\d+)\n(.*)", str(error))
        failure = http_failure(int(reply[1]), reply[2]) if reply else as_failure(error)
    raise type(failure)(str(failure).replace(config.apikey, "***") if config.apikey else str(failure))
