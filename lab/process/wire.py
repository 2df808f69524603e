"""The requests and responses of OpenAI's chat completions and Anthropic's Messages."""

from typing import Annotated, Any, NamedTuple

import msgspec

from .connections import Api, Connection
from .definition import Profile

ANTHROPIC_VERSION = "2023-06-01"  # the next version has no temperature or top_p
_CUT_SHORT = ("length", "content_filter", "max_tokens", "model_context_window_exceeded", "pause_turn", "refusal")

Message = dict[str, str]  # a role and its content
Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None


class Completion(NamedTuple):
    text: str | None  # None if the response is not of this API's shape
    cut_short: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None


def address(connection: Connection) -> str:
    base = connection.url.rstrip("/")
    return f"{base}/chat/completions" if connection.api == "openai" else f"{base.removesuffix('/v1')}/v1/messages"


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
    text: str = ""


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
    input_tokens: Tokens = None
    output_tokens: Tokens = None
    cache_creation_input_tokens: Tokens = None
    cache_read_input_tokens: Tokens = None


class _Billed(msgspec.Struct):
    usage: _Usage


def _decoded(body: bytes, shape: Any) -> Any:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _tokens(api: Api, body: bytes) -> tuple[int | None, int | None]:
    usage = billed.usage if (billed := _decoded(body, _Billed)) else _Usage()
    if api == "openai":
        return usage.prompt_tokens, usage.completion_tokens
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return None if usage.input_tokens is None else usage.input_tokens + cached, usage.output_tokens


def completion(api: Api, body: bytes) -> Completion:
    if (found := _decoded(body, _Chat if api == "openai" else _Messages)) is None:
        return Completion(None, False, *_tokens(api, body))
    if api == "openai":
        content, ending = found.choices[0].message.content or "", found.choices[0].finish_reason
    else:
        content, ending = found.content, found.stop_reason
    text = content if isinstance(content, str) else "\n".join(each.text for each in content if each.type == "text")
    return Completion(text, ending in _CUT_SHORT, *_tokens(api, body))
