"""Rewrites of a small Python project that change its spelling and keep its behaviour.

Each kind edits the parsed modules in place, and passes over any place that it is not sure of.
Reading a name or an attribute is taken to have no effect, as in any refactoring tool.
"""

import ast
import builtins
import random
import re
from collections import Counter
from itertools import product
from pathlib import PurePosixPath

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

# Only words can state these things, so a name that has them keeps them.
MEANINGS = [
    "header mismatch",
    "missing capability",
    "missing resource",
    "resource not found",
    "unsupported version",
]
ERAS = ["legacy", "modern"]
PROTOCOLS = ["mcp", "a2a", "acp", "lsp", "eth"]
INTENTS = ["test", "parse"]

# A string that starts so may be all that tells which protocol the rest of its file speaks.
FOREIGN_METHODS = ("message/", "eth_")


class Dice(random.Random):
    """The choices of one run. Seed 0 takes every chance to rewrite, and the others about half."""

    def __init__(self, seed, taken):
        super().__init__(seed)
        self._share = 0.5 if seed else 1
        names = map("".join, product("zq", "aeiou", "bdgkmpvx", "aeiou", "bdgkmpvx"))
        self._names = (name for name in names if name not in taken)

    def takes(self):
        return self.random() < self._share

    def meaningless_name(self):
        return next(self._names)


def rewritten(files, kinds, seed):
    """The sources, by path, after each kind in turn. With no kinds, only their layout changes."""
    dice = Dice(seed, taken=set(_words(" ".join(files.values()))))
    for kind in kinds or [lambda modules, dice: None]:
        modules = {path: ast.parse(text) for path, text in sorted(files.items())}
        kind(modules, dice)
        files = {
            path: ast.unparse(ast.fix_missing_locations(module)) + "\n"
            for path, module in modules.items()
        }
    return files


# The kinds


def rename(modules, dice):
    """Locals, parameters, functions, classes, members and constants; constants lose their case."""
    nodes = _nodes(*modules.values())
    spelled = {name for node in nodes for name in (_bound_by(node), _last_name(node))}
    classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    codes = _names_of_codes(nodes)
    new = {}
    for name in sorted(set(filter(None, map(_bound_by, nodes))) - _fixed_names(modules)):
        if name in codes or _is_telling(name):
            choice = _restyled(name)
        else:
            choice = dice.meaningless_name()
            choice = choice.title() if name in classes else choice
        if choice not in spelled and dice.takes():
            new[name] = choice
            spelled.add(choice)
    owners = _owners(modules)
    members = [n for n in nodes if isinstance(n, ast.Attribute) and _last_name(n.value) in owners]
    for node in members:
        node.attr = new.get(node.attr, node.attr)
    for node, field in product(nodes, ("id", "arg", "name", "asname")):
        if not isinstance(node, ast.keyword) and getattr(node, field, None) in new:
            setattr(node, field, new[getattr(node, field)])


def extract_variable(modules, dice):
    """`f(g(x))` becomes `a = g(x)` and `f(a)`."""
    for module in modules.values():
        for block in [module.body, *_blocks_in_functions(module)]:
            for statement in list(block):
                found = list(filter(_is_worth_a_name, _evaluated_first(_heads(statement))))
                if found and dice.takes():
                    value, name = dice.choice(found), dice.meaningless_name()
                    _replace(statement, value, ast.Name(name, ast.Load()))
                    block.insert(block.index(statement), _statement(f"{name} = {{}}", value))


def extract_function(modules, dice):
    """An expression becomes a call to a new function, with its free variables as parameters."""
    for module in modules.values():
        for top, function in _outermost_functions(module):
            local = set(map(_bound_by, _nodes(function.args, *function.body)))
            for statement in [each for block in _blocks(function) for each in block]:
                found = list(filter(_can_leave_its_function, _within(_heads(statement))))
                if found and dice.takes():
                    value = dice.choice(found)
                    free = ", ".join(sorted(_names_read(value) & local))
                    call = f"{dice.meaningless_name()}({free})"
                    define, use = ("async def", "await") if _has(value, ast.Await) else ("def", "")
                    helper = _statement(f"{define} {call}: return {{}}", value)
                    module.body.insert(module.body.index(top), helper)
                    _replace(statement, value, _statement(f"{use} {call}".strip()).value)


def move_to_module(modules, dice):
    """A constant, function or class goes to a new module beside its own, which imports it."""
    for path, module in list(modules.items()):
        if _speaks_another_protocol(module) or _has(module, ast.Global):
            continue
        home = PurePosixPath(path)
        dot = "." if str(home.with_name("__init__.py")) in modules else ""
        waiting = [each for each in module.body if _is_movable(each, module) and dice.takes()]
        while ready := [each for each in waiting if _needs_only_imports(each, module)]:
            for statement in ready:
                stem = f"{home.stem}_{dice.meaningless_name()}"
                body = [*_imports_for(statement, module), statement]
                modules[str(home.with_name(f"{stem}.py"))] = ast.Module(body, [])
                back = _statement(f"from {dot}{stem} import {_defined_by(statement)}")
                module.body[module.body.index(statement)] = back
                waiting.remove(statement)


def look_up_in_table(modules, dice):
    """A module's constants go into one table, and each use of `NAME` becomes `TABLE["name"]`."""
    for module in modules.values():
        plain = _plain_names(modules)
        constants = [
            each
            for each in module.body
            if _defined_by(each) in plain and _is_constant(each) and dice.takes()
        ]
        if not constants:
            continue
        table = dice.meaningless_name().upper()
        keys = {_defined_by(each): ast.Constant(_defined_by(each).lower()) for each in constants}
        entries = ast.Dict(list(keys.values()), [each.value for each in constants])
        module.body[module.body.index(constants[0])] = _statement(f"{table} = {{}}", entries)
        module.body = [each for each in module.body if each not in constants]
        for user in modules.values():
            _read_from_table(user, table, keys)


def conditional_expression(modules, dice):
    """An `if` that chooses what to return, assign or call becomes `a if test else b`."""
    for block, at, branch in _branches(modules):
        test, end = branch.test, at + 1
        match branch.body, branch.orelse, block[end:]:
            case [ast.Return(value=a)], [ast.Return(value=b)], _:
                form = "return {}"
            case [ast.Return(value=a)], [], [ast.Return(value=b), *_]:
                form, end = "return {}", end + 1
            case [ast.Assign([ast.Name(x)], a)], [ast.Assign([ast.Name(y)], b)], _ if x == y:
                form = f"{x} = {{}}"
            case [ast.Expr(value=a)], [ast.Expr(value=b)], _:
                form = "{}"
            case [ast.Expr(value=a)], [], _:
                form, b = "{}", None
            case _:
                continue
        if dice.takes():
            choice = ast.IfExp(test, a or ast.Constant(None), b or ast.Constant(None))
            block[at:end] = [_statement(form, choice)]


def early_return(modules, dice):
    """The other case leaves first: `if a: X` becomes `if not a: return`, followed by X."""
    bodies = [each.body for each in _nodes(*modules.values()) if isinstance(each, FUNCTIONS)]
    for block, at, branch in _branches(modules):
        rest = block[at + 1 :]
        other = [*branch.orelse, *rest]
        if not _exits(other) and any(block is body for body in bodies):
            other.append(ast.Return())
        if _exits(other) and (_exits(branch.body) or not rest) and dice.takes():
            block[at:] = [ast.If(_negated(branch.test), other, []), *branch.body]


def else_branch(modules, dice):
    """What follows an early exit becomes its `else`, and the two branches may change places."""
    for block, at, branch in _branches(modules):
        if _exits(branch.body) and block[at + 1 :] and dice.takes():
            then, other = branch.body, [*branch.orelse, *block[at + 1 :]]
            forms = ast.If(branch.test, then, other), ast.If(_negated(branch.test), other, then)
            block[at:] = [dice.choice(forms)]


def wrap_in_try(modules, dice):
    """Some statements in a row go into a `try` that lets every exception through."""
    for module in modules.values():
        for block in _blocks_in_functions(module):
            first = int(_is_docstring(block[0]))
            if block[first:] and dice.takes():
                start, end = sorted(dice.sample(range(first, len(block) + 1), 2))
                ending = dice.choice(["except Exception: raise", "finally: pass"])
                wrapper = _statement(f"try: pass\n{ending}")
                wrapper.body = block[start:end]
                block[start:end] = [wrapper]


KINDS = [
    rename,
    extract_variable,
    extract_function,
    move_to_module,
    look_up_in_table,
    conditional_expression,
    early_return,
    else_branch,
    wrap_in_try,
]


# Names


def _words(text):
    return [word.lower() for word in re.findall(r"(?i:a2a)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


def _is_telling(name):
    phrases = (*MEANINGS, *ERAS, *PROTOCOLS, *INTENTS)
    return any(set(phrase.split()) <= set(_words(name)) for phrase in phrases)


def _restyled(name):
    """The same words, in another style or after an article."""
    if name.isupper():
        return name.lower()
    first, *others = name.split("_")
    if first and others:
        return first + "".join(map(str.capitalize, others))
    if first.lower().startswith("test"):
        return f"{name}_"
    return f"The{name}" if name[0].isupper() else f"the_{name}"


def _names_of_codes(nodes):
    """The name that a negative number is given may be all that says what it means."""
    return {
        _bound_by(target)
        for node in nodes
        if isinstance(node, ast.Assign)
        and re.fullmatch(r"\(?(-\d+(, )?)+\)?", ast.unparse(node.value))
        for target in _nodes(*node.targets)
    }


def _bound_by(node):
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.alias(asname=name):
            return name
        case ast.Attribute(value=ast.Name("self"), attr=name, ctx=ast.Store()):
            return name
    is_named = isinstance(node, (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs))
    return node.name if is_named else None


def _defined_by(statement):
    match statement:
        case ast.Assign(targets=[ast.Name(name)]):
            return name
    return statement.name if isinstance(statement, DEFINITIONS) else None


def _imported_as(alias):
    return alias.asname or alias.name.partition(".")[0]


def _last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _names_read(node):
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in names if isinstance(each.ctx, ast.Load)}


def _module_names(modules):
    return {part for path in modules for part in PurePosixPath(path).with_suffix("").parts}


def _owners(modules):
    """The names whose attributes are the project's own: `self`, its modules and its classes."""
    nodes = _nodes(*modules.values())
    own = {node.name for node in nodes if isinstance(node, ast.ClassDef)}
    aliases = [node for node in nodes if isinstance(node, ast.alias)]
    known = own | _module_names(modules)
    imported = (each for each in aliases if each.name.rpartition(".")[2] in known)
    return {"self", *own, *(each.asname or each.name.rpartition(".")[2] for each in imported)}


def _imported_from_outside(modules):
    own = _module_names(modules)
    return {
        name
        for node in _nodes(*modules.values())
        if isinstance(node, ast.ImportFrom) and not node.level
        if node.module.partition(".")[0] not in own
        for alias in node.names
        for name in (alias.name, _imported_as(alias))
    }


def _fixed_names(modules):
    """The names that Python, a library, a peer or a caller knows by their spelling."""
    nodes, owners = _nodes(*modules.values()), _owners(modules)
    defined = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    holders = (node for node in nodes if isinstance(node, ast.ClassDef | ast.Module))
    members = {_bound_by(node) for node in nodes if isinstance(node, ast.Attribute)}
    globals_ = set()
    for holder in holders:
        held = members if isinstance(holder, ast.ClassDef) else globals_
        held.update(map(_defined_by, holder.body))
    fixed = {"self", *dir(builtins), *_imported_from_outside(modules)}
    fixed.update(name for name in defined | globals_ if name and name.startswith("__"))
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                fixed.update(each.name for each in aliases)
            case ast.alias(name=name) if name in _module_names(modules):
                fixed.add(name)
            case ast.Attribute(value=base, attr=name) if _last_name(base) in owners:
                fixed.update({name} - members - globals_)
            case ast.Attribute(attr=name):
                fixed.update({name} & members)
            case ast.Call(func=callee, keywords=keywords) if _last_name(callee) in defined:
                fixed.update(each.arg for each in keywords)
            case ast.ClassDef(body=body):  # a field may be a key on the wire
                fields = (each for each in body if isinstance(each, ast.Assign | ast.AnnAssign))
                fixed.update(n for n in map(_bound_by, _nodes(*fields)) if n and not n.isupper())
            case ast.FunctionDef() | ast.AsyncFunctionDef() if _is_called_by_a_framework(node):
                fixed.update(map(_bound_by, _nodes(node.args)))
                fixed.update([node.name] if node.decorator_list else [])
    return fixed


def _is_called_by_a_framework(definition):
    return bool(definition.decorator_list) or definition.name.lower().startswith("test")


def _plain_names(modules):
    """The names that mean one thing in the whole project, wherever an expression may stand."""
    nodes, owners = _nodes(*modules.values()), _owners(modules)
    once = {name for name, count in Counter(map(_bound_by, nodes)).items() if name and count == 1}
    patterns = [node for node in nodes if isinstance(node, ast.pattern)]
    unclear = {_last_name(node) for node in _nodes(*patterns)}
    for node in nodes:
        match node:
            case ast.alias(name=name, asname=str()):
                unclear.add(name)
            case ast.Attribute(value=base, attr=name) if _last_name(base) not in owners:
                unclear.add(name)
    return once - unclear - _imported_from_outside(modules)


# Expressions


def _heads(statement):
    """The expressions that a statement evaluates once, before it does anything else."""
    match statement:
        case ast.Return(value=head) | ast.Assign(value=head) | ast.AnnAssign(value=head):
            return [head] if head else []
        case ast.If(test=head) | ast.Assert(test=head) | ast.Match(subject=head):
            return [head]
        case ast.Raise(exc=head) | ast.Expr(value=head) if head and not _is_docstring(statement):
            return [head]
    return []


def _operands(node):
    """In the order of evaluation. A callee is not among them, but its receiver is."""
    match node:
        case ast.Call(func=callee, args=arguments, keywords=keywords):
            first = callee.value if isinstance(callee, ast.Attribute) else callee
            return [first, *arguments, *(each.value if each.arg else each for each in keywords)]
        case ast.Dict(keys=keys, values=values):
            return [
                part
                for key, value in zip(keys, values, strict=True)
                for part in ((key, value) if key else (ast.Starred(value),))
            ]
        case ast.IfExp(test=test, body=then, orelse=other):
            return [test, then, other]
        case ast.UnaryOp(operand=ast.Constant()):  # a negative number is one literal
            return []
        case ast.NamedExpr(value=value):
            return [value]
        case ast.JoinedStr() | ast.Lambda() | ast.Starred() | ast.keyword():
            return []
    children = list(ast.iter_child_nodes(node))
    if any(isinstance(each, ast.comprehension) for each in children):
        return []
    return [each for each in children if isinstance(each, ast.expr)]


def _within(expressions):
    for each in expressions:
        yield each
        yield from _within(_operands(each))


def _evaluated_first(expressions):
    """The parts that are always evaluated, and before anything that may have an effect."""
    for each in expressions:
        yield each
        always = {ast.BoolOp: 1, ast.IfExp: 1, ast.Compare: 2}.get(type(each))
        yield from _evaluated_first(_operands(each)[:always])
        if not _is_inert(each):
            return


def _is_inert(node):
    kinds = ast.Name | ast.Attribute | ast.Constant | ast.UnaryOp | ast.Tuple | ast.List | ast.Dict
    return isinstance(node, kinds) and all(map(_is_inert, _operands(node)))


def _is_worth_a_name(node):
    is_trivial = isinstance(node, ast.Constant) and isinstance(node.value, bool | None)
    return not is_trivial and not isinstance(node, ast.Name | ast.Starred | ast.Slice | ast.keyword)


def _can_leave_its_function(node):
    has_scope = _has(node, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.comprehension)
    is_tied = has_scope or _has(node, ast.Lambda) or {"super", "locals"} & _names_read(node)
    return _is_worth_a_name(node) and not is_tied


def _negated(test):
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return inner
        case ast.Compare(left=left, ops=[relation], comparators=right):
            pairs = {ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot}
            opposites = pairs | {b: a for a, b in pairs.items()}
            if opposite := opposites.get(type(relation)):
                return ast.Compare(left, [opposite()], right)
    return ast.UnaryOp(ast.Not(), test)


# Statements


def _blocks(root):
    """The lists of statements in a function, inner ones first, without those of its classes."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(root, field, [])
        for each in block:
            if not isinstance(each, ast.ClassDef):
                yield from _blocks(each)
        if block and isinstance(block[0], ast.stmt):
            yield block


def _outermost_functions(module):
    """Each function and method, after the statement of the module that holds it."""
    return [
        (top, each)
        for top in module.body
        for each in (top.body if isinstance(top, ast.ClassDef) else [top])
        if isinstance(each, FUNCTIONS)
    ]


def _blocks_in_functions(module):
    return [block for _, function in _outermost_functions(module) for block in _blocks(function)]


def _branches(modules):
    """Each `if` with its block and index, last first, so that a rewrite may take what follows."""
    for module in modules.values():
        for block in _blocks_in_functions(module):
            for at in reversed(range(len(block))):
                if isinstance(block[at], ast.If):
                    yield block, at, block[at]


def _exits(block):
    match block:
        case [*_, ast.If(body=then, orelse=other)]:
            return _exits(then) and _exits(other)
    return bool(block) and isinstance(block[-1], ast.Return | ast.Raise)


def _is_docstring(statement):
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_constant(statement):
    is_assigned = isinstance(statement, ast.Assign)
    return is_assigned and not _names_read(statement) and _is_inert(statement.value)


# Modules


def _speaks_another_protocol(module):
    values = (node.value for node in ast.walk(module) if isinstance(node, ast.Constant))
    return any(isinstance(each, str) and each.startswith(FOREIGN_METHODS) for each in values)


def _is_movable(statement, module):
    name = _defined_by(statement)
    if not name or sum(_defined_by(each) == name for each in module.body) > 1:
        return False
    if any(each.startswith("__") for each in (name, *_names_read(statement))):
        return False
    if isinstance(statement, ast.Assign):
        return not _has(statement, ast.Call)
    return not _is_called_by_a_framework(statement)


def _needs_only_imports(statement, module):
    others = [each for each in module.body if each is not statement]
    bound = {each.name for each in others if isinstance(each, DEFINITIONS)}
    rest = (each for each in others if not isinstance(each, (*DEFINITIONS, *IMPORTS)))
    return _names_read(statement).isdisjoint({*bound, *map(_bound_by, _nodes(*rest))})


def _imports_for(statement, module):
    read = _names_read(statement)
    for each in (each for each in module.body if isinstance(each, IMPORTS)):
        is_future = getattr(each, "module", None) == "__future__"
        if needed := [alias for alias in each.names if is_future or _imported_as(alias) in read]:
            copy = _statement(ast.unparse(each))
            copy.names = needed
            yield copy


def _read_from_table(module, table, keys):
    for node in _nodes(module):
        match node:
            case ast.Name(id=name) if name in keys:
                _replace(module, node, ast.Subscript(ast.Name(table, ast.Load()), keys[name]))
            case ast.Attribute(value=base, attr=name) if name in keys:
                _replace(module, node, ast.Subscript(ast.Attribute(base, table), keys[name]))
            case ast.ImportFrom(names=aliases) if any(each.name in keys for each in aliases):
                kept = (each for each in aliases if each.name not in keys)
                node.names = [*kept, ast.alias(table)]


# Trees


def _nodes(*roots):
    return [node for root in roots for node in ast.walk(root)]


def _has(root, kind):
    return any(isinstance(node, kind) for node in ast.walk(root))


def _statement(form, *expressions):
    return ast.parse(form.format(*(f"({ast.unparse(each)})" for each in expressions))).body[0]


def _replace(root, old, new):
    for parent in _nodes(root):
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, field, new)
            elif isinstance(value, list):
                value[:] = [new if each is old else each for each in value]
