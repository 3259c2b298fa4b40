"""Lets only one machine at a time write to a data directory that is on a network file system.

These are the steps of the program's `backend/files/machines.rs`, which explains them.
"""

import contextlib
import os
import socket
import time
from pathlib import Path

from .errors import StorageError

_FRESH_FOR_SECONDS = 120
_RENEW_EVERY_SECONDS = 10
_NETWORK_TYPES = {"nfs", "nfs4", "cifs", "smb3", "9p"}


class Machines:
    def __init__(self, data_dir: Path) -> None:
        self._dir = data_dir / "machines"
        self._is_on_network = _is_on_network(data_dir / "rooms")
        self._last_admitted = 0.0
        self._own_id = socket.gethostname()
        with contextlib.suppress(OSError):
            self._own_id = Path("/proc/sys/kernel/random/boot_id").read_text().strip()

    def admit_writer(self) -> None:
        """Fails unless this machine may write for the length of a call."""
        now = time.time()
        if 0 <= now - self._last_admitted < _RENEW_EVERY_SECONDS:
            return
        try:
            other = self._renew_mark() if self._is_on_network else self._other_writer(now)
        except OSError as error:
            raise StorageError("STORAGE_ERROR", str(error)) from error
        if other is not None:
            raise StorageError(
                "STORAGE_ERROR",
                f"the machine {other!r} has used {self._dir.parent} through a network file system in the last "
                f"{_FRESH_FOR_SECONDS} seconds, and messages are lost if two machines write there. "
                "Run agent-rooms serve on one machine and connect the agents of the others to it.",
            )
        self._last_admitted = now

    def _other_writer(self, now: float) -> str | None:
        for path in self._dir.glob("[!.]*"):
            with contextlib.suppress(FileNotFoundError), path.open(errors="replace") as mark:
                if path.name != self._own_id and now - os.fstat(mark.fileno()).st_mtime < _FRESH_FOR_SECONDS:
                    return mark.read().strip()
        return None

    def _renew_mark(self) -> str | None:
        if os.statvfs(self._dir.parent).f_flag & os.ST_RDONLY:
            return None
        self._dir.mkdir(exist_ok=True)
        clock = self._dir / ".clock"
        clock.write_text("\n")
        now = clock.stat().st_mtime
        if (other := self._other_writer(now)) is not None:
            return other
        own_mark = self._dir / self._own_id
        own_mark.write_text(socket.gethostname())
        if (other := self._other_writer(now)) is not None:
            own_mark.unlink(missing_ok=True)
        return other


def _is_on_network(path: Path) -> bool:
    """Only Linux lists its mounts in this way."""
    try:
        mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    except OSError:
        return False
    device = path.stat().st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    return any(mount.split()[2] == number and mount.split(" - ")[1].split()[0] in _NETWORK_TYPES for mount in mounts)
