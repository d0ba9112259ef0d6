"""What commands, pictures and exports say alike."""

from api.operations.estimates import EVIDENCE


def describe_model(model: str, evidence: str) -> str:
    return f"Model {model}, evidence: {evidence}. {EVIDENCE[evidence]}"
