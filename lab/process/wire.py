"""The requests and responses of OpenAI's chat completions and Anthropic's Messages."""

import json
from typing import Annotated, Any, NamedTuple

import msgspec

from .connections import Api, Connection
from .definition import Profile

ANTHROPIC_VERSION = "2023-06-01"  # the next version has no temperature or top_p
_CUT_SHORT = ("length", "content_filter", "max_tokens", "model_context_window_exceeded", "pause_turn", "refusal")

Message = dict[str, str]  # a role and its content
Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None


class Completion(NamedTuple):
    text: str | None  # None if the response holds no reply of the model
    cut_short: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None


def address(connection: Connection) -> str:
    base = connection.url.rstrip("/")
    if connection.api == "openai":
        return f"{base.removesuffix('/chat/completions')}/chat/completions"
    return f"{base.removesuffix('/messages').removesuffix('/v1')}/v1/messages"


def headers(api: Api, key: str) -> dict[str, str]:
    if api == "openai":
        return {"authorization": f"Bearer {key}"} if key else {}
    return {"anthropic-version": ANTHROPIC_VERSION} | ({"x-api-key": key} if key else {})


def request(connection: Connection, profile: Profile, system: str, messages: list[Message], schema: Any) -> bytes:
    """`schema` is that of the reply, or None for free text."""
    body: dict[str, Any] = {"model": profile.model, "temperature": profile.temperature, "top_p": profile.top_p}
    schema = schema if connection.structured else None
    if connection.api == "openai":
        body[connection.max_tokens_field] = profile.max_tokens
        body["messages"] = [{"role": "system", "content": system}] * bool(system) + messages
        shape = {"name": "decision", "strict": True, "schema": schema}
        body["response_format"] = schema and {"type": "json_schema", "json_schema": shape}
    else:
        body |= {"max_tokens": profile.max_tokens, "system": system or None, "messages": messages}
        body["output_config"] = schema and {"format": {"type": "json_schema", "schema": schema}}
    return msgspec.json.encode({name: value for name, value in body.items() if value is not None})


class _Block(msgspec.Struct):
    type: str
    text: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Block] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Chat(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class _Messages(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None
    total_tokens: Tokens = None
    input_tokens: Tokens = None
    output_tokens: Tokens = None
    cache_creation_input_tokens: Tokens = None
    cache_read_input_tokens: Tokens = None


class _Billed(msgspec.Struct):
    usage: _Usage


def storable(text: str) -> str:
    """Without lone surrogates, which JSON can spell."""
    return text.encode(errors="replace").decode()


def _parsed(body: bytes) -> Any:
    """Leniently, since a reply that is cut between two tokens can end in half a character."""
    try:
        return json.loads(body.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None


def _shaped(data: Any, shape: Any) -> Any:
    try:
        return msgspec.convert(data, shape)
    except (msgspec.ValidationError, UnicodeError):
        return None


def _tokens(api: Api, usage: _Usage) -> tuple[int | None, int | None]:
    """Those read and written. No prompt is empty, so a server that reports none read does not count."""
    if api == "openai":
        read, written = usage.prompt_tokens, usage.completion_tokens
        if read and written is not None:  # some servers count reasoning only in the total
            written = max(written, (usage.total_tokens or 0) - read)
    else:
        read, written = usage.input_tokens, usage.output_tokens
        if read is not None:
            read += (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return (None, written or None) if read == 0 else (read, written)


def completion(api: Api, body: bytes) -> Completion:
    data = _parsed(body)
    tokens = _tokens(api, billed.usage if (billed := _shaped(data, _Billed)) else _Usage())
    if (found := _shaped(data, _Chat if api == "openai" else _Messages)) is None:
        return Completion(None, False, *tokens)
    if api == "openai":
        content, ending = found.choices[0].message.content or "", found.choices[0].finish_reason
    else:
        content, ending = found.content, found.stop_reason
    if not isinstance(content, str):
        content = "\n".join(each.text for each in content if each.type == "text" and each.text)
    return Completion(None if ending == "error" else storable(content), ending in _CUT_SHORT, *tokens)
