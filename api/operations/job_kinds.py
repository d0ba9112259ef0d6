"""What each kind of job does."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from api.operations import jobs
from api.operations.answers import printable
from api.operations.buildings import find_site
from api.operations.reports.kept import make_report
from api.operations.reports.results import ReportRequest
from api.operations.whatif import saved
from api.operations.whatif.advice import advise
from api.operations.whatif.advice_results import AdviceRequest
from api.operations.whatif.designs import compare_designs
from api.operations.whatif.designs_results import CompareOptions
from api.operations.whatif.run import run_whatif
from inference.scenarios.entries import Part
from inference.scenarios.scenario import Scenario
from twin.progress import OnProgress
from twin.store.database import Database
from twin.store.jobs import Claim


class WhatIfJob(Scenario):
    cells: bool = False

    @classmethod
    def of(cls, scenario: Scenario, *, cells: bool) -> Self:
        return cls.model_validate(scenario.model_dump() | {"cells": cells})


class _ComparisonJob(Part):
    names: tuple[str, str]
    options: CompareOptions


def submit_comparison(
    database: Database, files: Sequence[tuple[str, Path]], options: CompareOptions
) -> jobs.JobInfo:
    """The two files wait in the store, so that any worker can take the job."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for side, (_, path) in zip("ab", files, strict=True):
            archive.write(path, side)
    request = _ComparisonJob(names=(printable(files[0][0]), printable(files[1][0])), options=options)
    return jobs.submit(database, None, "comparison", request, packed.getvalue())


def run_job(database: Database, claim: Claim, on_progress: OnProgress) -> tuple[str, str | None]:
    """Its result as JSON, and any report as HTML."""
    if claim.kind == "comparison":
        return _compare(_ComparisonJob.model_validate_json(claim.request), claim.files or b"", on_progress)
    site = find_site(database, str(claim.building_id))
    if claim.kind == "advice":
        request = AdviceRequest.model_validate_json(claim.request)
        return advise(database, site, request, on_progress=on_progress).model_dump_json(), None
    if claim.kind == "report":
        period = ReportRequest.model_validate_json(claim.request)
        return make_report(database, site, period, on_progress).model_dump_json(), None
    if claim.kind == "scenario":
        scenario = Scenario.model_validate_json(claim.request)
        return saved.run_and_record(database, site, scenario, on_progress).model_dump_json(), None
    asked = WhatIfJob.model_validate_json(claim.request)
    return run_whatif(
        database, site, asked, cells=asked.cells, on_progress=on_progress
    ).model_dump_json(), None


def _compare(request: _ComparisonJob, files: bytes, on_progress: OnProgress) -> tuple[str, str]:
    from api.reports.designs import render_comparison

    with TemporaryDirectory(prefix="roomtone-") as folder, zipfile.ZipFile(io.BytesIO(files)) as archive:
        a, b = (
            (name, Path(archive.extract(side, folder)))
            for side, name in zip("ab", request.names, strict=True)
        )
        comparison = compare_designs(a, b, request.options, on_progress=on_progress)
    return comparison.model_dump_json(), render_comparison(comparison)
