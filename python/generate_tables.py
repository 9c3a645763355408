"""Writes tables.py, with a class for each table of a case, from the solver's registry of keys.

Its argument is the package's folder in the build.
"""

import importlib
import json
import keyword
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

Section = dict[str, Any]

HEAD = '''"""The tables of a case. The build generates this file from the solver's registry of keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from .table import File, Integers, Names, Quantity, Table, Values, key
'''

# The first pattern that matches a key's kind gives its type.
ANNOTATIONS = {
    "true or false": "bool",
    "true, or sides": "bool | Names",
    "integer": "int",
    "integer, or .*": "int | str",
    "number": "float",
    "text|unit": "str",
    "path": "File",
    "table": "Mapping[str, Quantity]",
    "(\\d )?names?.*|species": "Names",
    "(\\d )?integers": "Integers",
    ".*, or a table": "Quantity",
    "\\d.*|.*,.*|.*[^s]s": "Values",
    ".*": "Quantity",
}


def plural(name: str) -> str:
    return name if name.endswith("s") else re.sub("y$", "ie", name) + "s"


def class_name(path: str) -> str:
    """Depends on the path alone, so that a new table renames no other."""
    words = path.split(".")
    if words[0] == "model" and len(words) > 1:
        words = words[-1:]
    return "".join(words).title().replace("_", "") if len(words) == 1 else "".join(map(class_name, words))


def docstring(paragraphs: list[str]) -> str:
    lines = "\n\n".join(textwrap.fill(each, 100, subsequent_indent="  ") for each in paragraphs if each)
    escaped = lines.replace("\\", "\\\\").replace('"', '\\"')
    return textwrap.indent(f'"""{escaped}\n"""', "    ")


class Generator:
    def __init__(self, sections: list[Section]) -> None:
        self.sections = {section["path"]: section for section in sections}
        self.classes: dict[str, str] = {}  # the source of each, after those that it uses

    def table_of(self, section: Section, key: Section) -> str | None:
        """Writes the class of a key that takes a table, and returns its name."""
        path = "range" if "a range" in key["kind"] else f"{section['path']}.{key['name']}".lstrip(".")
        if path not in self.sections:  # A nested table shares its parent's, as a material does `inside`.
            path = f"{section['path'].rpartition('.')[0]}.{key['name']}"
        if path not in self.sections or not re.search("table|range", key["kind"]):
            return None
        is_item = key["kind"] == "tables" and "." in path
        name = class_name(path.removesuffix("s") if is_item else path)
        if name not in self.classes:
            self.write(self.sections[path], name)
        return name

    def member(self, section: Section, key: Section) -> tuple[str, str]:
        """Returns the source of a key's attribute, and its help."""
        name, kind, table = key["name"], key["kind"], self.table_of(section, key)
        attribute = plural(name) if kind == "tables" else name + "_" * keyword.iskeyword(name)
        annotation = next(own for pattern, own in ANNOTATIONS.items() if re.fullmatch(pattern, kind))
        if key["choices"]:
            annotation = f"Literal{key['choices']}"
            annotation += f" | Sequence[{annotation}]" if " a list" in key["help"] else ""
        if table:
            either = f"{table} | Mapping[str, Any]"
            annotation = {"table": either, "tables": f"list[{table}]"}.get(kind, f"{either} | {annotation}")
        rules = {
            "table": table,
            "is_list": kind == "tables",
            "is_path": kind == "path",
            "excludes": key["excludes"],
        }
        arguments = "".join(f", {rule}={value}" for rule, value in rules.items() if value)
        if kind == "table" and table:
            annotation = table
        text = key["help"] + (f" The default is {key['default']}." if key["default"] else "")
        optional = "" if kind == "tables" else " | None"
        source = f"    {attribute}: {annotation}{optional} = key({name!r}{arguments})\n{docstring([text])}"
        return source, f"{attribute} ({kind or ', '.join(key['choices'])}): {text}"

    def write(
        self, section: Section, name: str, base: str = "Table", inherited: tuple[str, ...] = ()
    ) -> None:
        members = [self.member(section, key) for key in section["keys"]]
        helps = (*inherited, *(text for _, text in members))
        body = [docstring([section["heading"], section["help"], *helps]), *(source for source, _ in members)]
        if base != "Table":
            own_type = section["path"].rpartition(".")[2]
            body.append(f"    type: Literal[{own_type!r}] = key('type', default={own_type!r})")
        self.classes[name] = f"@dataclass(kw_only=True, repr=False)\nclass {name}({base}):\n" + "\n".join(
            body
        )
        for choice in next((key["choices"] for key in section["keys"] if key["name"] == "type"), []):
            family = re.findall("[A-Z][a-z]*", name)[-1]
            self.write(
                self.sections[f"{section['path']}.{choice}"], class_name(choice) + family, name, helps[1:]
            )


def main() -> None:
    package = Path(sys.argv[1])
    sys.path.insert(0, str(package))
    generator = Generator(json.loads(importlib.import_module("_native").describe_keys()))
    generator.write(generator.sections[""], "TopLevel")
    public = sorted(set(generator.classes) - {"TopLevel"})
    source = "\n\n\n".join([f"{HEAD}\n__all__ = {public}", *generator.classes.values()])
    (package / "tables.py").write_text(source + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
