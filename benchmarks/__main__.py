"""python -m benchmarks [NAME...]"""

import importlib
import sys

NAMES = (
    "ingest",
    "ifc",
    "space",
    "mqtt",
    "line_protocol",
    "camera",
    "study",
    "network",
    "restoration",
    "whatif",
    "report",
    "viewer",
    "alerts",
    "live",
    "backfill",
    "queries",
    "surface",
    "surface_writes",
    "faults",
    "soak",
)

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}; use any of {', '.join(NAMES)}.")
    print(f"\n== {name}", flush=True)
    importlib.import_module(f"benchmarks.{name}").main()
