"""From a study's raw files to a row for each exposure, and a graph for each scene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from inference.restoration.interface import metric_matrix
from inference.restoration.seats import Seat, measure_seats
from ingest.restoration.lists import ANSWERS, EXPOSURES, WHO, read_answers, read_exposures, read_scenes
from ingest.restoration.manifest import FACTORS, MANIFEST, Manifest, read_manifest
from ingest.restoration.questionnaire import match_answers, score_answers
from ingest.restoration.recordings import find_sources, read_signals
from ingest.restoration.responses import COLUMNS, measure_responses
from ingest.studies.aligned import Origin
from ingest.studies.tables import settle_origin
from ingest.tables.times import NO_TIME
from twin.metrics import RESTORATION_METRICS
from twin.progress import OnProgress
from twin.space.relations import RelationGraph
from twin.times import SECOND

CHANNELS = {"prs": ["prs", *FACTORS], **COLUMNS}
_MAIN = [columns[0] for columns in CHANNELS.values()]
_DETAILS = [name for columns in CHANNELS.values() for name in columns[1:]]


@dataclass(frozen=True, eq=False)
class Prepared:
    origin: Origin | None
    table: pd.DataFrame
    """The exposures that were kept."""
    graphs: dict[str, RelationGraph]
    quality: pd.DataFrame
    """Every logged exposure: why it was `dropped`, and each channel's `_fault`. Empty text where all is well."""
    notes: list[str]


def prepare_study(
    folder: Path, *, origin: Origin | None = None, on_progress: OnProgress = lambda _: None
) -> Prepared:
    manifest = read_manifest(folder)
    origin = settle_origin(manifest.origin, origin, name=MANIFEST)
    scenes = read_scenes(folder)
    log = read_exposures(folder, manifest, scenes["scene"].tolist()).reset_index(names="line")
    ratings, notes = _ratings(folder, manifest, log)
    log["dropped"] = _faults_of_log(log, manifest.quality.shortest_s)
    bodies, more = _bodies(folder, manifest, log, lambda done: on_progress(done / 2))
    rows = pd.concat([log, ratings, bodies], axis=1)
    rows.loc[(rows["dropped"] == "") & rows[_MAIN].isna().all(axis=1), "dropped"] = "no usable channel"
    kept = rows[rows["dropped"] == ""].reset_index(drop=True)

    seen = scenes[scenes["scene"].isin(kept["scene"])][["scene", "file", "storey", "seat_x", "seat_y"]]
    seats = [Seat(scene, Path(file), storey or None, x, y) for scene, file, storey, x, y in seen.to_numpy()]
    graphs = (
        measure_seats(folder, seats, on_progress=lambda done: on_progress(0.5 + done / 2)) if seats else {}
    )
    metrics = pd.DataFrame(metric_matrix(list(graphs.values())), list(graphs), list(RESTORATION_METRICS))
    table = kept.assign(origin=origin or "").join(metrics, on="scene")
    checks = [
        name for channel in CHANNELS for name in (f"{channel}_fault", f"{channel}_share") if name in rows
    ]
    return Prepared(
        origin,
        table[["origin", *WHO, *RESTORATION_METRICS, *_MAIN, *_DETAILS]],
        graphs,
        rows[["line", *WHO, "dropped", *checks]].fillna({f"{name}_fault": "" for name in CHANNELS}),
        [*notes, *more],
    )


def _faults_of_log(log: pd.DataFrame, shortest_s: float) -> pd.Series:
    timed = log["start"] != NO_TIME
    repeated = timed & log.duplicated([*WHO, "start", "end"])
    shown = log[timed & ~repeated & (log["exclude"] == "")].sort_values(["participant", "start"])
    overlaps = pd.Series(False, log.index)
    for _, own in shown.groupby("participant"):
        start, end = own["start"].to_numpy(), own["end"].to_numpy()
        # Times that were rounded to the second may seem to overlap by as much.
        begins_early = start[1:] + SECOND < np.maximum.accumulate(end)[:-1]
        ends_late = start[1:] + SECOND < end[:-1]
        overlaps[own.index] = np.r_[False, begins_early] | np.r_[ends_late, False]
    return pd.Series("", log.index).case_when(
        [
            (log["exclude"] != "", "excluded: " + log["exclude"]),
            (repeated, "repeats an earlier row"),
            (timed & (log["end"] - log["start"] < shortest_s * SECOND), f"shorter than {shortest_s:g} s"),
            (overlaps, "overlaps another exposure"),
        ]
    )


def _ratings(folder: Path, manifest: Manifest, log: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    key = manifest.prs
    answers = read_answers(folder, key, log)
    lines, answers = answers.index, answers.reset_index(drop=True)
    scores = score_answers(answers, key, least_share=manifest.quality.prs)
    notes = []
    logged = set(log[WHO].itertuples(index=False, name=None))
    unlogged = [pair not in logged for pair in answers[WHO].itertuples(index=False, name=None)]
    if len(strays := lines[np.array(unlogged, bool) & scores["prs"].notna()]):
        notes.append(
            f"Left out {len(strays)} of the answers that match no row of {EXPOSURES}, "
            f"first on line {strays[0]} of {ANSWERS}."
        )
    given = answers[key.items].to_numpy(np.float64)
    if np.isfinite(given).sum() >= 500 and not (given == key.lowest).any():
        notes.append(f"No answer is {key.lowest:g}; check the scale's ends under [prs] in {MANIFEST}.")
    once = log[(log["start"] == NO_TIME) | ~log.duplicated([*WHO, "start", "end"])]
    return match_answers(once, answers, scores), notes


def _bodies(
    folder: Path, manifest: Manifest, log: pd.DataFrame, on_progress: OnProgress
) -> tuple[pd.DataFrame, list[str]]:
    """One participant's recordings are in memory at a time."""
    sources, notes = find_sources(folder, manifest, log["participant"].unique().tolist())
    parts = []
    for done, (participant, own) in enumerate(sources.items()):
        on_progress(done / len(sources))
        signals = read_signals(own, manifest)
        notes += dict.fromkeys(f"Participant {participant}: {fault}" for _, fault in signals.faults)
        exposures = log[(log["participant"] == participant) & (log["dropped"] == "")]
        if len(exposures):
            parts.append(measure_responses(exposures, signals, manifest.quality))
    if not parts:
        return measure_responses(log[:0], read_signals([], manifest), manifest.quality), notes
    return pd.concat(parts), notes
