"""A running instance of the component, which can see one directory."""

import contextlib
import functools
import threading
from importlib import resources
from pathlib import Path
from typing import Any

from wasmtime import Config, Engine, Store, WasiConfig, WasmtimeError, component

from ._machines import Machines
from .errors import BY_KIND, AgentRoomsError, StorageError, ValidationError


@functools.cache
def _compiled() -> tuple[Engine, component.Component]:
    config = Config()
    # Compiling takes a second or two, so it is worth keeping where that is possible.
    with contextlib.suppress(WasmtimeError):
        config.cache = True
    engine = Engine(config)
    return engine, component.Component(engine, (resources.files(__package__) / "agent-rooms.wasm").read_bytes())


class Instance:
    def __init__(self, data_dir: Path, settings: dict[str, str]) -> None:
        self.lock = threading.RLock()
        self._rooms_dir = data_dir.absolute() / "rooms"
        self._settings = settings
        self._running: tuple[Store, component.Instance] | None = None
        try:
            self._rooms_dir.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._rooms_dir.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StorageError("STORAGE_ERROR", str(error)) from error
        self._machines = Machines(self._rooms_dir.parent)
        self.call("upkeep", "check-settings")
        # Only a directory of agent-communication-mcp has this file, and a broken one must keep nobody out.
        with contextlib.suppress(OSError, StorageError):
            self.call("upkeep", "adopt-rooms", (data_dir / "rooms.json").read_bytes())

    def call(self, interface: str, name: str, *arguments: object) -> Any:
        with self.lock:
            self._machines.admit_writer()
            store, instance = self._running or self._start()
            # An instance that stops in mid-call is unusable, so it is kept only once the call has returned.
            self._running = None
            exports = instance.get_export_index(store, f"agent-rooms:messaging/{interface}@0.2.0")
            index = instance.get_export_index(store, name, exports)
            function = instance.get_func(store, index) if index else None
            assert function, f"the component lacks {interface}.{name}"
            try:
                result = function(store, *arguments)
            except (TypeError, ValueError) as error:
                raise ValidationError(
                    "VALIDATION_ERROR", f"an argument of {name} has the wrong type: {error}"
                ) from error
            except WasmtimeError as error:
                raise AgentRoomsError("INTERNAL_ERROR", str(error)) from error
            self._running = store, instance
        # wasmtime tags a result only when both of its sides are records.
        is_tagged = isinstance(result, component.Variant) and result.tag in ("ok", "err")
        failed = result.tag == "err" if is_tagged else isinstance(result, component.Record)
        value = result.payload if is_tagged else result
        if failed:
            raise BY_KIND.get(value.kind, AgentRoomsError)(value.code, value.message)
        return value

    def fingerprint(self, files: list[str]) -> dict[str, tuple[int, int]]:
        """A value that changes when one of these files in the directory of rooms does."""
        stats = {}
        for file in files:
            with contextlib.suppress(OSError):
                stat = (self._rooms_dir / file).stat()
                stats[file] = stat.st_size, stat.st_mtime_ns
        return stats

    def _start(self) -> tuple[Store, component.Instance]:
        engine, compiled = _compiled()
        wasi = WasiConfig()
        wasi.env = self._settings.items()
        wasi.preopen_dir(str(self._rooms_dir), "/rooms")
        store = Store(engine)
        store.set_wasi(wasi)
        linker = component.Linker(engine)
        linker.add_wasip2()
        return store, linker.instantiate(store, compiled)
