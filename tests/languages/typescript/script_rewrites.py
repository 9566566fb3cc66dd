"""Rewrites of a script that keep its behaviour. Each is made at one place, chosen at random."""

import posixpath
import random
import re

import tree_sitter_typescript
from tree_sitter import Language, Parser

_PARSER = Parser(Language(tree_sitter_typescript.language_typescript()))


class Script:
    """One file, which must be ASCII. `fresh` is a word that no file holds yet."""

    def __init__(self, path, text, fresh):
        self.path, self.text, self.fresh = path, text, fresh
        self.root = _PARSER.parse(text.encode("ascii")).root_node
        assert not self.root.has_error, text

    def all(self, *types):
        nodes = [self.root]
        for node in nodes:  # grows with each child
            nodes += node.named_children
        return [each for each in nodes if each.type in types]

    def wire_values(self):
        """Codes, methods, keys and versions, where they stand as expressions."""
        return [
            each
            for each in self.all("unary_expression", "string")
            if re.fullmatch(r'-32\d{3}|"(\w[\w.]*/[\w-]+|initialize|20[\d-]+)"', spelled(each))
            if each.parent.type not in ("literal_type", "enum_assignment", "import_statement")
            if each != each.parent.child_by_field_name("key")
        ]

    def replaced(self, *edits, head=""):
        text = self.text
        for node, new in sorted(edits, key=lambda edit: -edit[0].start_byte):
            text = text[: node.start_byte] + new + text[node.end_byte :]
        strict = re.match(r'(?:"use strict";\n)?', text)[0]
        return {self.path: strict + head + text[len(strict) :]}


def spelled(node):
    return node.text.decode()


def statements(block):
    return [each for each in block.named_children if each.type != "comment"]


def rename(script):
    for declarator in script.all("variable_declarator"):
        name = declarator.child_by_field_name("name")
        if name.type == "identifier" and declarator.parent.parent.type == "statement_block":
            same = [n for n in script.all("identifier") if n.text == name.text]
            short = [n for n in script.all("shorthand_property_identifier") if n.text == name.text]
            patterns = script.all("shorthand_property_identifier_pattern")
            if all(each.text != name.text for each in patterns):
                yield script.replaced(
                    *((each, script.fresh) for each in same),
                    *((each, f"{spelled(name)}: {script.fresh}") for each in short),
                )


def extract_variable(script):
    for value in script.wire_values():
        yield script.replaced(
            (value, script.fresh), head=f"const {script.fresh} = {spelled(value)};\n"
        )


def extract_function(script):
    """A name that is given a call's result no longer counts as a constant, so those stay."""
    for value in (v for v in script.wire_values() if v.parent.type != "variable_declarator"):
        head = f"function {script.fresh}() {{\n  return {spelled(value)};\n}}\n"
        yield script.replaced((value, f"{script.fresh}()"), head=head)


def extract_test(script):
    for branch in script.all("if_statement"):
        test = branch.child_by_field_name("condition")
        rest = script.text[test.end_byte : branch.end_byte]
        new = f"const {script.fresh} = () => {spelled(test)};\nif ({script.fresh}()){rest}"
        yield script.replaced((branch, new))


def move_to_module(script):
    name, suffix = script.fresh, posixpath.splitext(script.path)[1]
    path = posixpath.join(posixpath.dirname(script.path), name + suffix)
    for value in script.wire_values():
        if suffix == ".js":
            head, other = f'const {{ {name} }} = require("./{name}");\n', f"exports.{name}"
        else:
            head, other = f'import {{ {name} }} from "./{name}.js";\n', f"export const {name}"
        yield script.replaced((value, name), head=head) | {path: f"{other} = {spelled(value)};\n"}


def look_up_in_table(script):
    name = script.fresh
    for value in script.wire_values():
        head = f"const {name} = Object.freeze({{ value1: {spelled(value)}, value2: 0 }});\n"
        yield script.replaced((value, f"{name}.value1"), head=head)


def _exits_early(script):
    """Each `if` with no `else` that ends in an exit, with its test, its block and what follows."""
    for branch in script.all("if_statement"):
        test, block = map(branch.child_by_field_name, ("condition", "consequence"))
        siblings = statements(branch.parent)
        rest = siblings[siblings.index(branch) + 1 :]
        is_exit = block.type == "statement_block" and statements(block)[-1].type in (
            "return_statement",
            "throw_statement",
        )
        if is_exit and rest and not branch.child_by_field_name("alternative"):
            yield branch, test, block, rest


def make_conditional(script):
    for branch, test, block, rest in _exits_early(script):
        ends = [*statements(block), *rest]
        if [each.type for each in ends] == ["return_statement"] * 2:
            one, other = (spelled(each.named_children[0]) for each in ends)
            new = f"return {spelled(test)} ? {one} : {other};"
            yield script.replaced((branch, new), (rest[0], ""))


def invert_early_return(script):
    for branch, test, block, rest in _exits_early(script):
        if rest[-1].type == "return_statement":
            following = "\n".join(map(spelled, rest))
            new = f"if (!{spelled(test)}) {{\n{following}\n}}\n{spelled(block)}"
            yield script.replaced((branch, new), *((each, "") for each in rest))


def wrap_in_try(script):
    for function in script.all("function_declaration", "method_definition", "arrow_function"):
        body = function.child_by_field_name("body")
        if body.type == "statement_block" and "super(" not in spelled(body):
            handler = f"catch ({script.fresh}) {{\n  throw {script.fresh};\n}}"
            yield script.replaced((body, f"{{\ntry {spelled(body)} {handler}\n}}"))


KINDS = (
    *(rename, extract_variable, extract_function, extract_test, move_to_module),
    *(look_up_in_table, make_conditional, invert_early_return, wrap_in_try),
)


def rewritten(files, kinds, seed):
    chance = random.Random(seed)
    for step, kind in enumerate(kinds):
        scripts = (Script(path, text, f"x{step}") for path, text in sorted(files.items()))
        if changes := [change for script in scripts for change in kind(script)]:
            files = files | chance.choice(changes)
    return files
