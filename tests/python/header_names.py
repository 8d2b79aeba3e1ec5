"""The public names in a C++ header. It reads only the style that this project writes."""

import re

SCOPE = re.compile(r"\b(namespace|class|struct|enum class) (?:DEVMETRICS_API )?([\w:]+)[^=()]*$")


def without(brackets, text):
    opening, closing = map(re.escape, brackets)
    count = 1
    while count:
        text, count = re.subn(f"{opening}[^{opening}{closing}]*{closing}", "", text)
    return text


def statements(text):
    """As (what comes before the braces, what is in them)."""
    start, depth, opened = 0, 0, None
    for at, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        if character == "{" and depth == 1:
            opened = at
        elif depth == 0 and character in ";}":
            head = text[start:opened] if character == "}" else text[start:at]
            yield " ".join(head.split()), text[opened + 1 : at] if character == "}" else None
            start = at + 1


def names_in(text, scope=""):
    """Fields and enumerators come with their place, which initialisers and casts rely on."""
    text = re.sub(r'//.*|(?m:^#.*)|"[^"]*"', "", text)
    fields, is_public = 0, True
    for statement, body in statements(text):
        *labels, head = re.split(r"\b(public|protected|private):", statement)
        is_public = labels[-1] != "private" if labels else is_public
        head = without("<>", re.sub(r"operator\S+?\(", "operator(", head)).strip()
        if not is_public or re.match(r"$|[,:]|(template )?\s*friend|static_assert", head):
            continue
        if found := SCOPE.search(head):
            kind, name = found.groups()
            if body is None or "detail" in name:
                continue
            inner = f"{scope}{name}::".removeprefix("devmetrics::")
            if kind == "enum class":
                yield from (f"{inner}{each} {i}" for i, each in enumerate(re.findall(r"\w+", body)))
            else:
                yield from names_in(body, inner)
        elif function := re.search(r"(~?\w+)\(", re.sub(r"requires\(.*?\)|=.*", "", head)):
            yield f"{scope}{function[1]}()"
        else:
            name = re.findall(r"\w+", head.split("=")[0])[-1]
            is_field = not re.match(r"using|static|template|namespace|inline", head)
            yield f"{scope}{name} {fields}" if is_field else scope + name
            fields += is_field
