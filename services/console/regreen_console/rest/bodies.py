"""What requests carry. A field that is not named here is refused."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from regreen_events.steering import Action
from regreen_logs.diagnosis import Category


class Body(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)


class Rejection(Body):
    reason: str


class Correction(Body):
    category: Category
    cause: str
    fix: str = ""


class Hint(Body):
    hint: str = Field(default="", description="For the model that writes the next fix.")


class Submission(Body):
    patch: str = Field(description="A unified diff against the red commit.")
    description: str


class ApprovalWanted(Body):
    action: Action


class Decision(Body):
    version: int = Field(description="Of the approval, as you saw it.")
    commit: str = Field(description="Of the approval, as you saw it: seven digits or more.")
    forge_token: SecretStr = Field(
        default=SecretStr(""), description="Your own, used once to ask the forge who you are, and not kept."
    )


class RunWanted(Body):
    run: str = Field(description="The run's URL, or its id in `repo`.")
    repo: str = Field(default="", description="`HOST:PATH`, or `jenkins:JOB`.")


class IssueWanted(Body):
    issue: str = Field(description="The issue's URL, or its number in `repo`.")
    repo: str = Field(default="", description="`HOST:PATH`.")


class WorkBegun(Body):
    repo: str = Field(description="`HOST:PATH`.")
    branch: str
    tool: str = Field(description="The coding tool's name.")
    link: str = Field(default="", description="To the tool's session.")
    seconds: float | None = Field(default=None, description="15 minutes unless given, and four hours at most.")


class Logs(Body):
    log: str
    passing: str = Field(default="", description="A log of the same job when it passed.")


class PauseWanted(Body):
    glob: str = "*"


class Replay(Body):
    ids: list[str] | Literal["all"]
