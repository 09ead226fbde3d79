"""The installation's settings for issue triage."""

from pydantic import Field

from regreen_config.connections import Section
from regreen_config.models import Model


class TriageModel(Section):
    model: Model | None = None
    """Asked for an issue's kind when the classifier is unsure. Without one, the first voter or else the editor is."""
    past_issues: int = Field(default=10_000, ge=1, le=100_000)
    """How many of a repository's newest issues are kept to compare with and to learn from."""
