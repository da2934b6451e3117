"""Runs every benchmark of speed and memory, one after another. It takes about an hour on two cores."""

import subprocess
import sys
from pathlib import Path

from harness import arguments

PARTS = ("suggest", "training_speed", "interfaces", "editor", "batch", "memory")

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.set_defaults(model=None)
    options = parser.parse_args()
    for part in options.only:
        print(f"\n## {part}\n", flush=True)
        model = ["--model", options.model] if options.model else []
        subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py"), options.draft, *model], check=True)
