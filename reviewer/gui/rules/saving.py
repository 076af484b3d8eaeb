"""Writing a draft to its file."""

from pathlib import Path

from reviewer.evaluators.rules.options import RuleError
from reviewer.evaluators.rules.toml_text import relocated, to_toml
from reviewer.gui.rules.draft import Draft
from reviewer.writers.atomic import replacing


def save(draft: Draft, path: Path) -> Draft:
    """The file is replaced whole or not at all. Gives the draft as the file now has it."""
    if path.suffix.lower() != ".toml":
        raise RuleError(f"{path}: a rule file’s name must end in .toml.")
    data = to_toml(relocated(draft.table(), draft.folder, path.parent), draft.text).encode()
    with replacing(path) as file:
        file.write(data)
    return Draft.read(path)
