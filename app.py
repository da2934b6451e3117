"""Starts GDC Writer from a checkout, installed or not. Takes the same arguments as `gdc-writer`."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parent / root) for root in ("ui", "models")]

if __name__ == "__main__":
    from gdc_ui.cli import main

    sys.exit(main())
