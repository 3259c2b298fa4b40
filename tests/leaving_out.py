"""Runs the black-box suite without the tests that `left-out.txt` lists for this system, and says which those are.

    python tests/leaving_out.py 'CONDITION...' 'FLAG...' COMMAND...

The command runs the whole suite, and takes the test harness's flags at its end. The flags may hold filters.
"""

import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

LIST = Path(__file__).with_name("left-out.txt")
CONDITIONS = {"macos", "windows", "wine", "no-git"}


@dataclass
class Group:
    conditions: set[str]
    reason: str
    entries: list[str] = field(default_factory=list)


def parse_conditions(text: str) -> set[str]:
    conditions = set(text.split())
    if not conditions or not conditions <= CONDITIONS:
        sys.exit(f"{text!r} must name some of: {', '.join(sorted(CONDITIONS))}")
    return conditions


def read_groups() -> list[Group]:
    groups: list[Group] = []
    for number, line in enumerate(LIST.read_text(encoding="utf-8").splitlines(), start=1):
        if not line or line.startswith("#"):
            continue
        if heading := re.fullmatch(r"\[(.+?)\] (.+)", line):
            groups.append(Group(parse_conditions(heading[1]), heading[2]))
        elif groups and re.fullmatch(r"[\w:]+", line):
            groups[-1].entries.append(line)
        else:
            sys.exit(f"{LIST}:{number}: this is neither a heading with a reason, nor a test under one")
    return groups


def list_tests(command: list[str]) -> set[str]:
    listing = subprocess.run([*command, "--list"], stdout=subprocess.PIPE, text=True, check=True).stdout
    return {line.removesuffix(": test") for line in listing.splitlines() if line.endswith(": test")}


def tests_of(entry: str, tests: set[str]) -> set[str]:
    found = {test for test in tests if test == entry or (entry.endswith("::") and test.startswith(entry))}
    if not found:
        sys.exit(f"{LIST}: {entry} matches no test")
    return found


def main() -> int:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    conditions, flags, command = parse_conditions(sys.argv[1]), sys.argv[2].split(), sys.argv[3:]
    tests = list_tests(command)

    left_out: set[str] = set()
    skips: list[str] = []
    for group in read_groups():
        if not group.conditions & conditions:
            continue
        print(f"\nLeft out: {group.reason}")
        for entry in group.entries:
            found = tests_of(entry, tests)
            print(f"  {entry}" if entry in tests else f"  {entry} ({len(found)} tests)")
            left_out |= found
            skips += ["--skip", entry]

    # The harness skips every test whose name contains an entry, which could be more than the entry means.
    if unlisted := tests - left_out - list_tests(command + skips):
        sys.exit(f"{LIST}: an entry is part of the names of tests that it does not list: {sorted(unlisted)}")
    print(f"\n{len(left_out)} of {len(tests)} tests are left out.", flush=True)
    return subprocess.run(command + skips + flags, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
