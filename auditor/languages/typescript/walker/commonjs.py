"""`require` and `exports`, as the imports and exports that they stand for."""

from tree_sitter import Node

from auditor.languages.typescript.specifiers import WHOLE, dotted_name
from auditor.languages.typescript.walker.idioms import written_name
from auditor.languages.typescript.walker.modules import ModuleWalker
from auditor.languages.typescript.walker.statements import Block
from auditor.syntax import ir

_EXPORTS = ("exports", "module.exports")


class CommonJsWalker(ModuleWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._records: dict[str, ir.Record] = {}
        """What the file's constants hold, any of which may become all that it exports."""
        self._is_replaced = False
        self.lowerers["member_expression"] = self._own_export

    def file(self, root: Node) -> ir.File:
        tree = super().file(root)
        if self._is_replaced and "default" in tree.members:
            tree.members[WHOLE] = tree.members["default"]
        return tree

    def declarator(self, node: Node, keyword: str) -> Block:
        match block := super().declarator(node, keyword):
            case [ir.Bind(name=name, value=ir.Record() as record)] if self.scope is self.top:
                self._records[name] = record
            case [ir.Bind(value=ir.Get(base=base, name=member)) as bind] if source := _required(
                base
            ):
                return [self.imported(bind, bind.name, source, member)]
            case [ir.Bind(value=value) as bind, *unpacked] if source := _required(value):
                return self._requirement(bind, source, unpacked) or block
        return block

    def effect(self, value: ir.Syntax) -> Block:
        if source := _required(value):
            return [self.imported(value, "", source)]
        found = None
        if isinstance(value, ir.Bind) and value.value:
            found = self._assigned_export(value, value.value)
        elif isinstance(value, ir.Call):
            found = self._compiled_export(value)
        return super().effect(value) if found is None else found

    def _requirement(self, bind: ir.Bind, source: ir.Literal, unpacked: Block) -> Block:
        """Empty where the pattern is more than a list of names."""
        if not unpacked:
            _, level = dotted_name(str(source.value))
            return [self.imported(bind, bind.name, source, WHOLE if level else "")]
        reads = [getattr(each, "value", None) for each in unpacked]
        if not all(isinstance(r, ir.Get) and ir.name_of(r.base) == bind.name for r in reads):
            return []
        pairs = zip(unpacked, reads, strict=True)
        return [self.imported(at, ir.name_of(at), source, ir.name_of(read)) for at, read in pairs]

    def _own_export(self, node: Node) -> ir.Syntax:
        """`exports.A` is a name of the module's own."""
        read = self.member(node)
        if written_name(read.base) not in _EXPORTS:
            return read
        self._is_replaced = False  # its importers may want this member, and not the whole
        self.aliases.setdefault(read.name, read.name)
        variable = self.top.variables.setdefault(read.name, next(self.numbers))
        return ir.Name(read.start, read.end, read.name, variable)

    def _assigned_export(self, bind: ir.Bind, given: ir.Syntax) -> Block | None:
        if written_name(bind.target) in _EXPORTS:
            return self._whole_export(given, bind)
        is_export = isinstance(bind.target, ir.Name) and bind.name in self.aliases
        if not is_export or self.scope is not self.top:
            return None
        if isinstance(given, ir.Name | ir.Function | ir.Class):
            return self.exported(bind.name, given, bind)
        return [] if _is_placeholder(given) else None

    def _compiled_export(self, call: ir.Call) -> Block | None:
        match ir.name_of(call), call.arguments:
            case name, [first, *_] if "exportStar" in name and (source := _required(first)):
                return [self.imported(call, "*", source, "*")]
            case "defineProperty", [ir.Name(name="exports"), ir.Literal(value=str(name)), options]:
                value = _gotten(options)
                return self.exported(name, value, call) if value else []
        return None

    def _whole_export(self, given: ir.Syntax, at: ir.Syntax) -> Block:
        """Of `module.exports = ...`. A record whose keys are all names is a list of exports."""
        if source := _required(given):
            return [self.imported(at, "*", source, "*")]
        if isinstance(given, ir.Record) and all(_is_listed(each) for each in given.entries):
            return [node for each in given.entries for node in self._listed_export(each)]
        self._is_replaced = True
        return [*self.exported("default", given, at), *self._members_of(given, at.end)]

    def _listed_export(self, entry: ir.Syntax) -> Block:
        if isinstance(entry, ir.Entry):
            return self.exported(entry.name, entry.value, entry)
        source = _required(getattr(entry, "value", None))
        return [self.imported(entry, "*", source, "*") if source else entry]

    def _members_of(self, whole: ir.Syntax, at: int) -> Block:
        """Importers may unpack a constant that is exported whole."""
        record = self._records.get(whole.name) if isinstance(whole, ir.Name) else None
        found = Block()
        for entry in record.entries if record else ():
            if not (name := ir.name_of(entry)).isidentifier():
                continue
            if isinstance(value := getattr(entry, "value", None), ir.Name):
                self.aliases[name] = value.name
            elif name not in self.top.variables:
                owner = self.read(ir.name_of(whole), at, at)
                read = ir.Get(at, at, owner, ir.Literal(at, at, name), True)
                found += self.exported(name, read, read)
        return found


def _required(value: ir.Syntax | None) -> ir.Literal | None:
    """The specifier, where it is a call that imports a module."""
    match value:
        case ir.Call(callee=ir.Name(name="require"), arguments=[ir.Literal(value=str()) as source]):
            return source
    return None


def _is_listed(entry: ir.Syntax) -> bool:
    return not isinstance(entry, ir.Entry) or entry.name.replace("$", "_").isidentifier()


def _gotten(options: ir.Syntax) -> ir.Syntax | None:
    """From `{ get: function () { return value; } }`."""
    match options:
        case ir.Record(entries=[*_, ir.Entry(value=ir.Function(body=[ir.Exit(value=value)]))]):
            return value
    return None


def _is_placeholder(value: ir.Syntax | None) -> bool:
    """Compilers first write `exports.A = exports.B = void 0`."""
    if isinstance(value, ir.Bind):
        return _is_placeholder(value.value)
    return isinstance(value, ir.Literal) and value.value is None
