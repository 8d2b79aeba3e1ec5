"""The typed C++ classes that follow from the metrics' definitions. See generate.py."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Described = dict[str, Any]

NOTICE = "// `make generate` writes this file from {}."
RECORD = Path(__file__).parents[1] / "tests/fixtures/api/cpp_api.txt"
PLAIN = "PlainOptions"
TYPES = {
    "bool": "bool",
    "integer": "int64_t",
    "number": "double",
    "string": "std::string",
    "averaged": "Averaged",
    "names": "std::string",
    "integers": "std::vector<int64_t>",
    "numbers": "std::vector<double>",
    "integer for each": "PerAxis<int64_t>",
    "number for each": "PerAxis<double>",
    "string or number": "StringOrNumber",
}
VALUES = {"number": "", "tensor": ", at::Tensor", "named": ", NamedValues", "report": ", Report"}
PLACEMENT = {
    "device": "c10::Device device = c10::kCPU;",
    "arbiter": "std::optional<DeviceArbiter> arbiter{};",
}


def literal(value: object) -> str:
    if isinstance(value, tuple):
        return literal(value[0]) if len(value) == 1 else f"{{{', '.join(map(literal, value))}}}"
    return json.dumps(value).removesuffix(".0")


def shared_options(users: list[Described]) -> dict[str, Described]:
    """The fields of a struct. One whose default differs between its metrics is left unset."""
    options: dict[str, Described] = {}
    for option in (option for user in users for option in user["options"]):
        known = options.setdefault(option["name"], dict(option))
        if known["default"] != option["default"]:
            if option["type"] != "averaged":
                raise SystemExit(f"{users[0]['struct']}: {option['name']} has two defaults")
            known["default"] = None
    return options


def field(option: Described, users: list[Described]) -> str:
    kind = TYPES[option["type"]]
    if option["is_optional"]:
        kind = f"std::optional<{kind}>"
    default = "{}" if option["default"] in (None, ()) else f" = {literal(option['default'])}"
    notes = [option["doc"]] if option["doc"] else []
    if option["choices"]:
        notes.append(f"It is one of {', '.join(map(literal, option['choices']))}.")
    takers = [
        user["name"] for user in users if any(o["name"] == option["name"] for o in user["options"])
    ]
    if len(takers) < len(users):
        notes.append(f"It is only for {' and '.join(takers)}.")
    return (f"/// {' '.join(notes)}\n" if notes else "") + f"{kind} {option['name']}{default};"


def struct(name: str, users: list[Described]) -> str:
    options = shared_options(users)
    fields = {key: field(option, users) for key, option in options.items()} | PLACEMENT
    # A released field keeps its place, since a program may initialise the struct by position.
    released = f"(?:{name}|{PLAIN})" if users[0]["was_plain"] else name
    places = dict(
        re.findall(rf"^metrics::{released}::(\w+) (\d+)$", RECORD.read_text(), re.MULTILINE)
    )
    ordered = sorted(fields, key=lambda key: int(places.get(key, len(fields))))
    visits = "".join(f'visit("{key}", self.{key});' for key in options)
    members = "\n".join(fields[key] for key in ordered)
    if users[0]["was_plain"]:
        members += f"\n\n// NOLINTNEXTLINE(google-explicit-constructor)\noperator {PLAIN}() const {{ return {{device, arbiter}}; }}"  # noqa: E501
    parameters = "auto& self, auto visit" if options else "auto& /*self*/, auto /*visit*/"
    return f"struct {name} {{\n{members}\n\nstatic void fields({parameters}) {{{visits}}}\n}};"


def released_options(metric: Described) -> str:
    return PLAIN if metric["was_plain"] else "Options"


def listing_methods(metric: Described) -> Iterator[str]:
    for listing in metric["listings"]:
        name = listing["name"]
        if name.startswith("_"):
            continue
        kind, call = "Samples", f'listed(*this, "{name}", ranks)'
        count = ""
        if listing["form"] == "per byte":
            kind, count = "double", "int64_t bytes, "
            call = f'listed_per_byte(*this, "{name}", bytes, ranks)'
        elif listing["form"] == "text":
            kind, call = "std::string", f'listed_text(*this, "{name}", ranks)'
        elif listing["figures"]:
            kind, call = "NamedValues", f'named_figures(*this, "{name}", ranks)'
        elif listing["form"] == "figures":
            kind, call = "at::Tensor", f"{call}.scores"
        yield f"\n/// {listing['doc']}"
        yield f"{kind} {name}({count}const Ranks& ranks = {{}}) const {{ return detail::{call}; }}"
        if name == "samples":
            yield "\n/// The `k` worst samples, worst first, by the mean of each one's scores."
            yield "Samples worst(int64_t k, const Ranks& ranks = {}) const {"
            yield "return detail::worst_listed(*this, k, ranks); }"


def typed_class(metric: Described) -> str:
    name = metric["name"]
    base = "SampleMetric" if metric["scores_samples"] else "Metric"
    arguments = f"{name}, {metric['struct']}, detail::Defined<{base}>{VALUES[metric['value']]}"
    lines = [f"/// {metric['doc']}"]
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", name):
        lines.append("// NOLINTNEXTLINE(readability-identifier-naming): the name that users know")
    lines.append(f"class DEVMETRICS_API {name} final : public MetricOf<{arguments}> {{")
    lines.append(f"public: explicit {name}(const {released_options(metric)}& options = {{}});")
    if metric["was_plain"]:
        lines += [
            "/// A template, so that options in braces which suit both constructors are not "
            "ambiguous.",
            f'template <class = void> explicit {name}(const Options& options) : MetricOf("{name}", options) {{}}',  # noqa: E501
        ]
    return "\n".join([*lines, *listing_methods(metric), "};"])


def constructor(metric: Described, users: list[Described]) -> str:
    name, options, shared = metric["name"], "options", shared_options(users)
    for option in metric["options"]:
        if shared[option["name"]]["default"] != option["default"]:
            options = f"detail::averaged_by_default(options, {literal(option['default'])})"
    if metric["was_plain"]:
        options = "{.device = options.device, .arbiter = options.arbiter}"
    taken = released_options(metric)
    return f'{name}::{name}(const {taken}& options) : MetricOf("{name}", {options}) {{}}'


def source(origin: str, opening: str, includes: list[str], parts: list[str]) -> str:
    included = "\n".join(f'#include "{path}"' for path in sorted(includes))
    body = ["namespace devmetrics::metrics {", *parts, "}  // namespace devmetrics::metrics\n"]
    return "\n\n".join([f"{NOTICE.format(origin)}\n{opening}{included}", *body])


def files(families: list[Described]) -> Iterator[tuple[str, str]]:
    """Each file's path and its text, which is not yet formatted."""
    once, everywhere = "#pragma once\n\n", "metrics/*/definitions.cpp"
    users: dict[str, list[Described]] = {}
    for family in families:
        family["typed"] = [each for each in family["definitions"] if not each["has_own_class"]]
        for metric in family["typed"]:
            users.setdefault(metric["struct"], []).append(metric)
    plain = [struct(PLAIN, users[PLAIN])]
    yield (
        "include/devmetrics/metrics/plain_options.h",
        source(everywhere, once, ["devmetrics/arbiter.h"], plain),
    )

    written, headers = {PLAIN}, []
    constructors: list[str] = []
    for family in (each for each in families if each["typed"]):
        needed = dict.fromkeys(metric["struct"] for metric in family["typed"])
        includes = ["devmetrics/definition.h", *family["includes"]]
        if PLAIN in needed or any(metric["was_plain"] for metric in family["typed"]):
            includes.append("devmetrics/metrics/plain_options.h")
        parts = [struct(name, users[name]) for name in needed if name not in written]
        parts += map(typed_class, family["typed"])
        written.update(needed)
        headers.append(f"devmetrics/metrics/{family['name']}.h")
        constructors += (constructor(metric, users[metric["struct"]]) for metric in family["typed"])
        origin = f"metrics/{family['name']}/definitions.cpp"
        yield f"include/{headers[-1]}", source(origin, once, includes, parts)
    yield "metrics/typed_classes.cpp", source(everywhere, "", headers, ["\n".join(constructors)])
