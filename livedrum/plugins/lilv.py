"""lilv, the library that reads LV2 plugins' data, loads them and saves their state."""

import ctypes
import os
from collections.abc import Iterator
from ctypes import CFUNCTYPE, c_char_p, c_double, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from livedrum.errors import LivedrumError
from livedrum.plugins.libraries import open_library

P = c_void_p
SetPortValue = CFUNCTYPE(None, c_char_p, P, P, c_uint32, c_uint32)
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "free": (None, P),
    "new_uri": (P, P, c_char_p),
    "node_as_string": (c_char_p, P),
    "nodes_begin": (P, P),
    "nodes_next": (P, P, P),
    "nodes_get": (P, P, P),
    "world_new": (P,),
    "world_free": (None, P),
    "world_load_bundle": (None, P, P),
    "world_load_resource": (None, P, P),
    "world_find_nodes": (P, P, P, P, P),
    "world_get_all_plugins": (P, P),
    "plugins_get_by_uri": (P, P, P),
    "plugin_get_name": (P, P),
    "plugin_get_author_name": (P, P),
    "plugin_get_library_uri": (P, P),
    "plugin_get_num_ports": (c_uint32, P),
    "plugin_get_port_by_index": (P, P, c_uint32),
    "plugin_instantiate": (P, P, c_double, P),
    "file_uri_parse": (P, c_char_p, P),
    "port_get_node": (P, P, P),
    "instance_free": (None, P),
    "state_new_from_world": (P, P, P, P),
    "state_new_from_string": (P, P, P, c_char_p),
    "state_new_from_instance": (P, P, P, P, P, P, P, P, P, P, c_uint32, P),
    "state_get_num_properties": (c_uint32, P),
    "state_emit_port_values": (None, P, SetPortValue, P),
    "state_restore": (None, P, P, P, P, c_uint32, P),
    "state_to_string": (P, P, P, P, P, c_char_p, c_char_p),
    "state_free": (None, P),
}
EXTENSIONS = "http://lv2plug.in/ns/ext/"
PREFIXES = {
    "lv2": "http://lv2plug.in/ns/lv2core#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "units": "http://lv2plug.in/ns/extensions/units#",
}


@cache
def library() -> Any:
    missing = (
        "LV2 plugins need the library lilv: `apt install liblilv-0-0`, `dnf install lilv-libs` "
        "or `brew install lilv`"
    )
    return open_library("lilv-0", 0, "lilv_", SIGNATURES, missing)


@cache
def uri(name: str) -> str:
    """In full, for a name such as "lv2:port" or "port-props:trigger"."""
    prefix, _, term = name.partition(":")
    return PREFIXES.get(prefix, f"{EXTENSIONS}{prefix}#") + term


class World:
    """The statements of a few bundles. One thread at a time may use it.

    Nodes are not freed one by one: a world that is asked much lives in a short-lived process.
    """

    def __init__(self, *bundles: str) -> None:
        self.lilv = library()
        self.address: int = self.lilv.world_new()
        self._nodes: dict[str, int] = {}
        for bundle in dict.fromkeys(bundles):
            self.lilv.world_load_bundle(self.address, self.node(Path(bundle).as_uri() + "/"))

    def node(self, full_uri: str) -> int:
        if full_uri not in self._nodes:
            self._nodes[full_uri] = self.lilv.new_uri(self.address, full_uri.encode())
        return self._nodes[full_uri]

    def text(self, node: int | None) -> str:
        return self.lilv.node_as_string(node).decode(errors="replace") if node else ""

    def plugin(self, plugin_uri: str) -> int:
        plugins = self.lilv.world_get_all_plugins(self.address)
        if not (found := self.lilv.plugins_get_by_uri(plugins, self.node(plugin_uri))):
            raise LivedrumError("is no longer installed")
        return int(found)

    def objects(self, subject: int, predicate: str) -> list[int]:
        return list(self._matches(subject, predicate, None))

    def subjects(self, kind: str) -> list[int]:
        return list(self._matches(None, "rdf:type", self.node(uri(kind))))

    def texts(self, subject: int, predicate: str) -> list[str]:
        return [self.text(node) for node in self._matches(subject, predicate, None)]

    def first(self, subject: int, *predicates: str) -> str:
        return next((text for each in predicates for text in self.texts(subject, each)), "")

    def taken(self, address: int | None) -> str:
        """A string that lilv has left to its caller to free."""
        text = os.fsdecode(ctypes.string_at(address)) if address else ""
        self.lilv.free(address)
        return text

    def close(self) -> None:
        self.lilv.world_free(self.address)

    def _matches(self, subject: int | None, predicate: str, value: int | None) -> Iterator[int]:
        lilv = self.lilv
        nodes = lilv.world_find_nodes(self.address, subject, self.node(uri(predicate)), value)
        at = nodes and lilv.nodes_begin(nodes)
        while at and (node := lilv.nodes_get(nodes, at)):
            yield node
            at = lilv.nodes_next(nodes, at)
