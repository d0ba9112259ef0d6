from fastapi import APIRouter, HTTPException, UploadFile

from api.http.access import ManageKey, ManageSite, ReadKey, ReadSite, Store
from api.http.limits import LimitedRoute
from api.operations import models
from api.operations.answers import Page

router = APIRouter(tags=["Models"], route_class=LimitedRoute)


@router.get("/models")
def list_models(database: Store, key: ReadKey) -> Page[models.ModelInfo]:
    """The built-in models, and each trained one with its card."""
    return Page(items=models.list_models(database, only=key.building_id), next=None)


@router.post("/models", status_code=201)
def add_model(database: Store, key: ManageKey, file: UploadFile) -> models.ModelInfo:
    """Store a bundle that `roomtone train` or `roomtone restoration train` wrote."""
    if key.building_id is not None:
        raise HTTPException(403, "This key is limited to one building, and models belong to the whole store.")
    return models.add_model(database, file.file, file.filename or "The upload")


@router.get("/buildings/{building}/models")
def list_model_periods(database: Store, site: ReadSite) -> Page[models.ModelPeriod]:
    """Which model scores each period."""
    return Page(items=models.list_periods(database, site), next=None)


@router.post("/buildings/{building}/models")
def activate_model(database: Store, site: ManageSite, choice: models.ModelChoice) -> Page[models.ModelPeriod]:
    return Page(items=models.activate_model(database, site, choice), next=None)


@router.delete("/buildings/{building}/models/last")
def roll_back_model(database: Store, site: ManageSite) -> Page[models.ModelPeriod]:
    """Take back the last activation, and rescore its period."""
    return Page(items=models.roll_back(database, site), next=None)
