"""Input past each limit, under a cap on memory and time; and the cost of ten times the usual input. For Linux."""

import os
import re
import resource
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

import tomli_w

CHECKOUT_COMMAND = [sys.executable, str(Path(__file__).resolve().parent.parent / "app.py")]
CAP_BYTES, CAP_SECONDS = 2**30, 60


def run(line: str) -> tuple[int, str, float, float]:
    """The exit status, standard error, seconds and peak megabytes."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))

    with TemporaryFile("w+") as errors:
        started, command = time.perf_counter(), [*CHECKOUT_COMMAND, *line.split()]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        return os.waitstatus_to_exitcode(status), errors.read(), time.perf_counter() - started, usage.ru_maxrss / 1e3


def rules(name: str, *entries: dict[str, object]) -> str:
    Path(name).write_text(tomli_w.dumps({"rule": list(entries)}), encoding="utf-8")
    return name


def pattern(name: str, text: str) -> str:
    return rules(name, {"kind": "pattern", "pattern": text})


def word_list(count: int) -> dict[str, object]:
    return {"kind": "words", "words": [f"word{number}" for number in range(count)], "share": 0}


def bomb(name: str) -> str:
    with ZipFile(name, "w", ZIP_DEFLATED, compresslevel=1) as archive, archive.open("word/document.xml", "w") as part:
        for _ in range(1500):
            part.write(b" " * 2**20)
    return name


def table(name: str, rows: int) -> str:
    with Path(name).open("w") as file:
        file.writelines(["Name,Price\n", *(f"Item {number},{number}\n" for number in range(rows))])
    return name


def refusals() -> dict[str, str]:
    with Path("huge.txt").open("wb") as file:
        file.truncate(2**33)
    Path("short.txt").write_text("a" * 60 + "!")
    check, batch = "check short.txt --rules", "batch short.txt --out lines.csv"
    return {
        "A draft of 8 GB": "convert huge.txt out.md",
        "A .docx that unpacks to 1.5 GB": f"convert {bomb('bomb.docx')} out.md",
        "An .xlsx that does": f"{batch} --table {bomb('bomb.xlsx')} --template {{Name}}",
        "A rules file of 8 GB": f"{check} huge.txt",
        "10,000 rules": f"{check} {rules('many.toml', *[word_list(1)] * 10_000)}",
        "A list of 200,000 words": f"{check} {rules('long.toml', word_list(200_000))}",
        "A pattern that backtracks": f"{check} {pattern('slow.toml', '(a|aa)+$')}",
        "A pattern of a billion repeats": f"{check} {pattern('big.toml', '(a{99999}){9999}')}",
        "A batch of a billion lines": f"{batch} -n 1000000000",
        "A table of 200,000 rows": f"{batch} --table {table('rows.csv', 200_000)} --template {{Name}}",
        "A billion suggestions": "suggest short.txt -n 1000000000",
        "A model that does not fit the cap": "suggest short.txt",
    }


def at_size(book: str, times: int) -> dict[str, str]:
    with Path("book.txt").open("w", encoding="utf-8") as file:
        file.writelines([book] * times)
    return {
        "Check a novel": f"check book.txt --rules {rules('few.toml', word_list(10))}",
        "Save it as Word": "convert book.txt book.docx",
        "Open that": "convert book.docx back.md",
        "Check against 2,000 words": f"check short.txt --rules {rules('list.toml', word_list(2000 * times))}",
    }


def main() -> None:
    # Importing the harness would load torch, and a child's peak memory counts its parent's.
    book = Path(sys.argv[1]).read_text(encoding="utf-8")
    with TemporaryDirectory() as folder, chdir(folder):
        print("| Input | Seconds | Peak MB | Message |\n|---|---|---|---|")
        for case, line in refusals().items():
            status, message, seconds, megabytes = run(line)
            is_refused = status == 2 and re.fullmatch(r"gdc-writer: .*\n", message)
            outcome = message.strip() if is_refused else f"NOT REFUSED: {status} {message[-300:]!r}"
            print(f"| {case} | {seconds:.1f} | {megabytes:.0f} | {outcome} |", flush=True)
        print("\n| Job | Size | Seconds | Peak MB | Status |\n|---|---|---|---|---|")
        for times in (1, 10):
            for case, line in at_size(book, times).items():
                status, _, seconds, megabytes = run(line)
                print(f"| {case} | {times}× | {seconds:.1f} | {megabytes:.0f} | {status} |", flush=True)


if __name__ == "__main__":
    main()
