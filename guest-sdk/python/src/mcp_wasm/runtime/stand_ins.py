"""Gives our modules the names that scripts import: `mcp`, `fastmcp` and `pydantic`, of each major version."""

import logging
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

from .. import models
from ..models import alias_generators
from ..server import content, context, errors, forms, functions, prompts, resources, server, types


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        package = self.__name__.partition(".")[0]
        raise ImportError(f"the sandbox's own {package} lacks {self.__name__}.{name}; docs/python.md lists what it has")


class _LowLevelServer:
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        raise TypeError("the low-level Server is not available in the sandbox; use MCPServer and @mcp.tool()")


def _names(module: ModuleType, names: str = "") -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split() or vars(module) if not name.startswith("_")}


def _modules() -> dict[str, dict[str, Any]]:
    media = _names(content, "Image Audio")
    messages = _names(prompts, "Message UserMessage AssistantMessage")
    answers = _names(forms, "ElicitationResult AcceptedElicitation DeclinedElicitation CancelledElicitation")
    resolvers = _names(functions, "Resolve Elicit Sample ListRoots") | answers
    security = _names(resources, "ResourceSecurity")
    servers = {"MCPServer": server.MCPServer, "FastMCP": server.MCPServer, "Context": context.Context}
    session = _names(context, "ServerSession")
    pydantic = _names(models, " ".join(models.__all__))
    modules = {
        "mcp": _names(errors, "MCPError McpError") | _names(types, "ErrorData") | session,
        "mcp.server": servers | {"Server": _LowLevelServer},
        "mcp.server.lowlevel": {"Server": _LowLevelServer},
        "mcp.server.elicitation": answers,
        "mcp.server.session": session,
        "mcp.server.transport_security": {"TransportSecuritySettings": SimpleNamespace},
        "mcp.shared": {},
        "mcp.shared.exceptions": _names(errors),
        "mcp.types": _names(types),
        "mcp_types": _names(types),
        "pydantic": pydantic | {"VERSION": "2.14.0", "__version__": "2.14.0"},
        "pydantic.alias_generators": _names(alias_generators),
        "pydantic_core": _names(models, "ValidationError"),
        # The host checks certificates, but `requests` asks for this as it is imported.
        "certifi": {"where": lambda: ""},
    }
    for part in ("fields", "functional_validators", "functional_serializers", "networks", "types"):
        modules[f"pydantic.{part}"] = pydantic
    for package in ("mcp.server.mcpserver", "mcp.server.fastmcp", "fastmcp"):
        modules |= {
            package: servers | media | messages | resolvers | security | _names(types, "Icon"),
            f"{package}.context": servers,
            f"{package}.exceptions": _names(errors),
            f"{package}.prompts": messages,
            f"{package}.prompts.base": messages,
            f"{package}.resolve": resolvers,
            f"{package}.resources": security,
            f"{package}.server": servers,
            f"{package}.utilities": {},
            f"{package}.utilities.logging": {"get_logger": logging.getLogger},
            f"{package}.utilities.types": media,
        }
    return modules


def install() -> None:
    for name, contents in _modules().items():
        module = sys.modules[name] = _StandIn(name)
        vars(module).update(contents, __path__=[], __spec__=ModuleSpec(name, None, is_package=True))
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
