"""Runs agent-rooms against the real clients, with a script in place of the model.

Needs Linux, git, tmux, ip and unshare. Each case has its own network and process namespaces, home and project, so
a client reaches only the stand-in, and nothing outlives the case.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import CASES, FAULTS
from stage import Failure, Stage

#: A case that takes this many seconds has hung.
LONGEST = 420


def perform(case: tuple[str, str], root: Path, binary: Path) -> int:
    links = json.loads(subprocess.check_output(["ip", "-json", "link"]))
    if any("UP" in link["flags"] for link in links):
        sys.exit("refusing to start a client outside a fresh network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    kind, scenario = CASES[case]
    try:
        scenario(kind(Stage(root, binary)))
    except Failure as failure:
        print(failure)
        return 1
    return 0


def isolate(case: tuple[str, str], binary: Path, keep: Path | None) -> bool:
    """Runs one case in namespaces of its own, under a shell that reaps orphans."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="live-") as scratch:
        root = Path(scratch).resolve() / "case"
        inside = [sys.executable, "-B", __file__, "--binary", str(binary), "--inside", str(root), *case]
        command = ["timeout", "--verbose", "--signal=KILL", str(LONGEST), *unshare, "sh", "-c", '"$@"; exit', "sh"]
        done = subprocess.run(command + inside, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if keep and root.exists():
            shutil.rmtree(kept := keep / "-".join(case), ignore_errors=True)
            keep.mkdir(parents=True, exist_ok=True)
            shutil.move(root, kept)
    reason = (done.stdout or done.stderr).strip().rpartition("\n")[2]
    name = f"{' '.join(case)} ({time.monotonic() - started:.0f} s)"
    print(f"FAIL {name}: {reason}" if done.returncode else f"ok   {name} {done.stdout.strip()}".rstrip(), flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="a client, a scenario, or both")
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--faults", action="store_true", help="only the cases of known faults")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many cases run at once")
    parser.add_argument("--keep", type=Path, help="where cases leave their files, every model request among them")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    if arguments.inside:
        return perform(tuple(arguments.names), arguments.inside, binary)
    chosen = [case for case in (FAULTS if arguments.faults else CASES) if set(arguments.names) <= set(case)]
    if not chosen:
        parser.error("the cases are:\n" + "\n".join(" ".join(case) for case in CASES))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda case: isolate(case, binary, arguments.keep), chosen))
    print(f"clients: {sum(results)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
