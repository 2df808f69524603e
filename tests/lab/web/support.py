"""Calling every route that the server's own description lists."""

import re

BODIES = {
    "create_match": {"game": "kuhn_poker", "seats": ["human", "human"]},
    "create_tournament": {"game": "kuhn_poker", "competitors": ["random", "random"]},
    "reconcile": {"process": "1", "outcome": "retry"},
}
UNKEYED = {
    "describe_game": {"game": "kuhn_poker"},
    "parse_spec_file": {"text": 'version = 1\ngame = "chess"\ncompetitors = []'},
    "format_spec_file": {"game": "chess", "competitors": []},
    "import_file": None,
}


def operations(server):
    paths = server.api.get("/openapi.json").json()["paths"]
    return {
        operation["operationId"]: (method, path, {each["name"] for each in operation.get("parameters", [])})
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def call(client, name, operation, record, *, query=None, move=None):
    """A well-formed request about a match or a tournament, so that only its caller's rights can refuse it."""
    method, path, _ = operation
    values = {"id": record["id"], "seat": 0, "name": "equity", "process": 1}
    url = re.sub(r"\{(\w+)\}", lambda found: str(values[found[1]]), path)
    if method == "get" or name in UNKEYED:
        return client.request(method, url, params=query, json=UNKEYED.get(name))
    body = BODIES.get(name, {"revision": record["revision"]})
    body = body | (move or {"seat": 0, "action": "call"}) if name == "act" else body
    return client.request(method, url, params=query, json={"attempt_key": f"{name} {query} {move} {url}", **body})
