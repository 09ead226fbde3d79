"""The policy of the triage flow."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from regreen_config.connections import Names, Section, split_commas
from regreen_config.documents import fold_case


class Kind(StrEnum):
    BUG = "bug"
    FEATURE = "feature"
    QUESTION = "question"
    DOCUMENTATION = "documentation"


def _logins(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip().removeprefix("@") for name in names)


Logins = Annotated[Names, AfterValidator(_logins)]


class Owners(Section):
    people: Logins
    """Who is assigned."""
    words: Names = ()
    """The issue must name one of these. With none, any issue fits."""
    kinds: Annotated[tuple[Annotated[Kind, BeforeValidator(fold_case)], ...], BeforeValidator(split_commas)] = ()
    """It must be of one of these kinds. With none, of any."""


class Triage(Section):
    labels: dict[Annotated[Kind, BeforeValidator(fold_case)], str] = Field(default_factory=dict)
    """The label of each kind, where the repository's has no usual name such as `bug` or `kind/feature`."""
    unsure_label: str = "needs-triage"
    """For an issue that a person must look at. Empty for none."""
    confidence: float = Field(default=0.9, ge=0.5, le=1)
    """How sure of an issue's kind Regreen must be to act on it. A repository can only raise it."""
    close_duplicates: bool = True
    """In `fix` mode, close an issue that repeats an open one. A repository can only turn it off."""
    answers: bool = True
    """Point a question to the docs and closed issues that answer it."""
    ask_for_details: bool = True
    """Ask for what a bug report lacks."""
    docs: Names = ("README*", "FAQ*", "CONTRIBUTING*", "docs/**", "doc/**")
    """Globs of the Markdown, reStructuredText, AsciiDoc and text files that answers come from."""
    quote_docs: bool = False
    """Quote the docs on GitLab and Gitea too, where a person may be allowed to read issues and not the code."""
    roadmap_label: str = ""
    """Put on each feature request. Without one, `roadmap` if the repository has that label."""
    roadmap_milestone: str = ""
    """The milestone that each feature request is put in."""
    owners: tuple[Owners, ...] = ()
    """Who gets an issue. The first that fits decides; with none, CODEOWNERS does, by the files that it names."""
    security_contacts: Logins = ()
    """Who is assigned a security report."""
    legal_contacts: Logins = ()
    """Who is assigned a legal notice."""
    per_author: int = Field(default=5, ge=0)
    """How many issues a day are triaged for one author without write access. A repository can only lower it."""

    def narrowed_by(self, asked: "Triage") -> "Triage":
        stated = self.model_copy(update={name: getattr(asked, name) for name in asked.model_fields_set})
        limits = {
            "confidence": max(self.confidence, stated.confidence),
            "per_author": min(self.per_author, stated.per_author),
            "security_contacts": self.security_contacts or stated.security_contacts,
            "legal_contacts": self.legal_contacts or stated.legal_contacts,
        }
        switches = ("close_duplicates", "answers", "ask_for_details")
        return stated.model_copy(
            update=limits | {name: getattr(self, name) and getattr(stated, name) for name in switches}
        )
