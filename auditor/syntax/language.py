"""What the analysis asks of a language, beside its trees."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

from msgspec import Struct

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.syntax import ir


class Library(Struct, frozen=True, kw_only=True):
    """What the usual libraries do, where the lowering cannot tell from a name alone."""

    untyped: Collection[str]
    """Modules whose types say nothing of a value."""
    wrappers: Collection[str]
    """Generic types that have the members of their argument."""
    lists: Collection[str]
    tuples: Collection[str]
    streams: Collection[str]
    """Generic types that stand for their argument, or for a series of it."""
    copying: Collection[str]
    """Calls that give an object of the class of their receiver, or else of their first argument."""
    waiting: Collection[str]
    """Calls that give their last argument's result, or a list of such."""
    adding: Collection[str]
    """Methods that put their last argument into a collection."""
    extending: Collection[str]
    """Methods that put the members of their argument there."""
    zipping: Mapping[str, int]
    """Functions that make rows of their arguments' members, each with its first one's column."""
    constructor: str
    type_checking: str
    """The flag that holds only while a type checker reads the code."""
    deferring: str
    """What a file imports so that its annotations are not evaluated."""
    lookups: Collection[str]
    """A file that asks for an attribute in another way than with a dot has one of these words."""
    patching: Collection[str]
    """Calls that import what their first argument names."""
    probing: Mapping[str, bool]
    """Calls and attributes that inspect what is installed. True if a package's name is enough."""
    import_errors: Collection[str]
    misfit_errors: Collection[str]
    """What is raised where an object has no such member, or a function no such parameter."""
    plain_bases: Collection[str]
    """Base classes that add no field."""
    typed_records: Collection[str]
    """Base classes whose heirs only give a plain record a type."""
    records: Collection[str]
    """The types of a JSON object."""
    choosing: Mapping[str, Literal["first", "least", "greatest"]]
    """Functions that give one of their arguments, or a member of it."""
    reflecting: Collection[str]
    """A file that fetches a member by a computed name has one of these words."""
    aliasing: Collection[str]
    """The options by which a model derives its keys from its fields' names."""
    tabling: Collection[str]
    """Decorators that are given the names of a test's parameters, and rows of their values."""
    captions: Collection[str]
    """The named arguments that only label a test."""
    common_members: Collection[str]
    """So many objects have these that the name does not tell whose one is."""
    observing: Collection[str]
    """Calls that neither send nor change what they are given."""
    showing: Collection[str]
    """Like those, but a program may also send a message that way."""
    posting: Collection[str]
    intercepting: Collection[str]
    """The words that show code which may change a request after it is posted."""
    bodies: Collection[str]
    """The named arguments that hold what is posted."""
    headers: str
    takes_options: bool
    """Those are the entries of a record, which is the last argument."""
    pads_arguments: bool
    """A parameter that a call leaves out is none, and no error."""
    has_plain_objects: bool
    """A record's keys are attributes, its functions are methods, and an empty one is true."""
    wholes: Collection[str]
    """The members that stand for their module, in a module that does not define them."""
    raising: Collection[str]
    """Calls that raise on a failing HTTP status."""
    statuses: Collection[str]
    successes: Collection[str]
    failures: Collection[str]
    """With the last two, the fields of an HTTP response that tell how it went."""
    responses: Collection[str]
    """Calls that make an HTTP response, with status 200 if they are given only a body."""
    status_setters: Collection[str]
    """Calls that set the status of the response under way, from their first argument."""
    http_servers: Collection[str]
    http_clients: Collection[str]
    stdio_servers: Collection[str]
    stdio_clients: Collection[str]
    """With the last three, the words that show a transport in a file."""
    stdio_replies: Collection[str]
    """The words that show where the output of another process is read."""
    watching: Collection[str]
    """Calls that stop waiting after a time, and raise nothing."""
    expiries: Collection[str]
    """The errors that take in a deadline's, though their names do not say so."""
    deadlines: Collection[str]
    """Calls that raise when what they wait for takes too long."""
    misses: Collection[str]
    """The errors of a lookup that finds nothing."""
    catching_all: Collection[str]
    refusals: Collection[str]
    """The errors that may stand for a peer's answer, and not for a lack of one."""
    error_bases: Mapping[str, Collection[str]]
    dumping: Collection[str]
    """Calls that give their receiver, or their first argument, as plain data."""


class Change(Struct, frozen=True):
    """An edit as a check intends it. A language spells it, or finds that it cannot."""

    kind: Literal["replace", "accept too", "rename", "move", "alias", "via", "pass", "leave open"]
    """The last six are for a name, an import's module, an import that keeps its own name, a call
    that goes through a member of its callee, a flag to be passed, and a value that is unpacked."""
    node: ir.Syntax
    old: int | str
    new: int | str


class Pin(Struct, frozen=True):
    constant: ir.Bind
    node: ir.Syntax
    """Where the constant's definition spells the value."""
    value: int | str
    source: str = ""
    """What says that this is the value."""


class Language(Struct, frozen=True, kw_only=True):
    registry: str
    """Where its packages are published."""
    library: Library
    module_word: Callable[[str], str]
    """From a path, the word that every file which imports it must hold."""
    wildcards: Collection[bytes]
    """A file that takes every name from another holds one of these."""
    may_define: Callable[[Source, str], bool]
    """Whether the file's bytes allow that it defines a function of that name."""
    may_name: Callable[[Source, str], bool]
    """Whether they allow that it reaches a dotted path, given that it has each of its words."""
    spell: Callable[[Change, Source], list[Edit]]
    assertion: Callable[[Pin, Source], str]
    """The line by which a test holds a constant to its value."""
