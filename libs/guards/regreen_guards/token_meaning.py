"""Source in any other language without its layout, comments, simple annotations and unused imports."""

import re
from collections.abc import Iterator

from regreen_guards.roles import Language
from regreen_guards.source import Source

Imports = set[tuple[str, str]]
"""Each name that is brought in, and where from. An import for its effect alone has the empty name."""

_STARTS_IMPORT = {
    Language.JAVASCRIPT: {"import"},
    Language.GO: {"import"},
    Language.RUST: {"use"},
    Language.BRACES: {"import", "using"},
}
_ENDS_A_TYPE = {",", ")", "=", ";", "=>", "}", "]"}
_MAX_TYPE = 100


def means_the_same(old: Source, new: Source) -> bool:
    (before, old_imports), (after, new_imports) = _essence(old), _essence(new)
    if before != after:
        return False
    used = {"", *before}
    return not any(name in used for name, _ in old_imports ^ new_imports)


def _essence(source: Source) -> tuple[list[str], Imports]:
    words = [token.text for token in source.tokens]
    left_out: set[int] = set()
    imports: Imports = set()
    index = 0
    while index < len(words):
        end = _import_end(source, words, index)
        if end > index:
            imports |= set(_imported(words[index + 1 : end], source.language))
            left_out |= set(range(index, end))
        index = max(end, index + 1)
    if source.language is Language.JAVASCRIPT:
        left_out |= set(_annotations(source, words))
    kept = [index for index in range(len(words)) if index not in left_out]
    return list(_without_style(source, kept)), imports


def _import_end(source: Source, words: list[str], start: int) -> int:
    tokens = source.tokens
    if words[start] not in _STARTS_IMPORT.get(source.language, ()) or start + 1 == len(words):
        return start
    if start and tokens[start - 1].line == tokens[start].line and words[start - 1] != ";":
        return start
    if words[start + 1] in ("(", ".", "var"):
        return source.closers[start + 1] + 1 if source.language is Language.GO and words[start + 1] == "(" else start
    for index in range(start + 1, min(start + 1000, len(words))):
        if words[index] == ";" or tokens[index].is_string:
            return index + 1
        if words[index] in ("=", "(", "import"):
            break
    return start


def _imported(words: list[str], language: Language) -> Iterator[tuple[str, str]]:
    text = " ".join(words)
    if language is Language.GO:
        for alias, path in re.findall(r'(?:(\b\w+|\.) )?"([^"]*)"', text):
            yield "" if alias in ("_", ".") else alias or path.rpartition("/")[2], path
        return
    origin = words[-1] if language is Language.JAVASCRIPT else text.partition("{")[0][:200]
    bound = re.findall(r"(?<![\w$])(?:([\w$]++|\*) as )?([\w$]++|\*)(?= (?:[,};]|from ))", text)
    is_namespace = words[0][0].isupper() and language is Language.BRACES
    for original, name in bound if not is_namespace else ():
        yield "" if name == "*" else name, f"{origin} {original}"
    if not bound:
        yield "", text


def _annotations(source: Source, words: list[str]) -> Iterator[int]:
    """After a parameter, a list of parameters or a declared name. A colon that closes `?` or `case` is none."""
    brackets: list[str] = [""]
    questions = [0]
    index = 0
    while index < len(words):
        word = words[index]
        if word in ("(", "[", "{"):
            brackets.append(word)
            questions.append(0)
        elif word in (")", "]", "}") and len(brackets) > 1:
            del brackets[-1], questions[-1]
        elif word == "case" or (word == "?" and words[index + 1 : index + 2] != [":"]):
            questions[-1] += 1
        elif word == ":" and questions[-1]:
            questions[-1] -= 1
        elif (
            word == ":"
            and index > 1
            and (brackets[-1] == "(" or words[index - 1] == ")" or words[index - 2] in ("const", "let", "var"))
        ):
            end = _type_end(source, words, index + 1)
            yield from range(index - (words[index - 1] == "?"), end)
            index = end - 1
        index += 1


def _type_end(source: Source, words: list[str], start: int) -> int:
    index, angles = start, 0
    while index < min(len(words), start + _MAX_TYPE):
        word = words[index]
        follows_a_type = index > start and words[index - 1] not in ("|", "&", "<", ",")
        is_next_line = source.tokens[index].line > source.tokens[index - 1].line and word not in ("|", "&")
        if not angles and (word in _ENDS_A_TYPE or (follows_a_type and (word in ("{", "(") or is_next_line))):
            return index
        angles += (word == "<") - (word == ">")
        index = source.closers.get(index, index) + 1
    return start


def _without_style(source: Source, kept: list[int]) -> Iterator[str]:
    """Leaves out trailing commas, and in JavaScript closing semicolons and the brackets round an arrow's parameter."""
    tokens = [source.tokens[index] for index in kept]
    words = [token.text for token in tokens] + ["", "", ""]
    is_script = source.language is Language.JAVASCRIPT
    for index, token in enumerate(tokens):
        word, following = token.text, words[index + 1]
        if word == "," and following in (")", "]", "}"):
            continue
        if is_script and (
            (word == ";" and (following in ("}", "") or index == 0 or tokens[index + 1].line > token.line))
            or (word == "(" and words[index + 2 : index + 4] == [")", "=>"])
            or (word == ")" and following == "=>" and words[index - 2] == "(")
        ):
            continue
        yield (
            word[1:-1]
            if is_script and token.is_string and following == ":" and words[index - 1] in ("{", ",")
            else word
        )
