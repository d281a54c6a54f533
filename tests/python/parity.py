"""Serves one file on the official SDK and on the host, sends both the same requests, and prints what differs.

Usage: python parity.py FILE HOST_COMMAND...

The file's `CALLS` are tool calls, and its `REQUESTS` any others. Its `ANSWERS` answer requests for input, by message.
"""

import ast
import inspect
import json
import subprocess
import sys
from pathlib import Path

LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}


class Client:
    def __init__(self, command, answers):
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.answers = answers
        self.last_id = 0
        capabilities = {"elicitation": {"form": {}}, "sampling": {}, "roots": {}}
        about = {"name": "parity", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": about})
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method, params):
        """The result, or just that there was an error, with all that the server sent on the way."""
        self.last_id += 1
        self.send(id=self.last_id, method=method, params={**params, "_meta": {"progressToken": "token"}})
        heard = []
        while "method" in (message := json.loads(self.server.stdout.readline())):
            params = {key: part for key, part in message.get("params", {}).items() if key not in ("_meta", "logger")}
            heard.append({message["method"]: params})
            if "id" in message:
                self.send(id=message["id"], result=self.answers[params.get("message", message["method"])])
        return {"heard": heard, **message.get("result", {"error": True})}


def comparable(method, result):
    """Leaves out the differences that are meant."""
    if key := LISTS.get(method):
        # Python 3.13 and later dedent docstrings. The status resource is the host's own.
        items = [{**item, "description": inspect.cleandoc(item.get("description", ""))} for item in result[key]]
        return {item["name"]: item for item in items if not item.get("uri", "").startswith("mcp-wasm-host:")}
    if method == "tools/call":
        result = {"isError": False, **result}
        # The host gives a result without content its structured content as text.
        if result.get("structuredContent") == {"result": None}:
            del result["content"]
        if result["isError"]:
            lines = result["content"][0]["text"].splitlines()
            result["content"] = [line for line in lines if "https://errors.pydantic.dev" not in line]
    return result["completion"]["values"] if "completion" in result else result


def differences(official, ours, place):
    if isinstance(official, dict) and isinstance(ours, dict):
        for key in official | ours:
            yield from differences(official.get(key, "(absent)"), ours.get(key, "(absent)"), f"{place} > {key}")
    elif isinstance(official, list) and isinstance(ours, list) and len(official) == len(ours):
        for index, pair in enumerate(zip(official, ours, strict=True)):
            yield from differences(*pair, f"{place} > {index}")
    elif json.dumps(official, sort_keys=True) != json.dumps(ours, sort_keys=True):
        yield f"{place}\n  official: {official!r}\n  ours:     {ours!r}"


def main(file, *host_command):
    tables = {
        node.targets[0].id: ast.literal_eval(node.value)
        for node in ast.parse(Path(file).read_text("utf-8")).body
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in ("CALLS", "REQUESTS", "ANSWERS")
    }
    requests = [(method, {}) for method in LISTS] + tables.get("REQUESTS", [])
    requests += [("tools/call", {"name": name, "arguments": arguments}) for name, arguments in tables["CALLS"]]
    clients = [Client(command, tables.get("ANSWERS")) for command in ([sys.executable, file], host_command)]
    found = []
    for method, params in requests:
        results = [comparable(method, client.request(method, params)) for client in clients]
        found += differences(*results, f"{method} {json.dumps(params)}")
    for client in clients:
        client.server.communicate()
    print("\n".join(found) or f"{len(requests)} requests, no differences")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
