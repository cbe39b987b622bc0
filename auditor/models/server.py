"""A model behind HTTP. It learns from a server's refusals how that server wants to be asked."""

import contextlib
import json
import re
import time
from collections.abc import Collection, Sequence

import httpx

from auditor.models import refusals
from auditor.models.apis import completions, gemini, messages, responses
from auditor.models.apis.shape import Api
from auditor.models.chat import MALFORMED, NATIVE, ContextFull, Json, ProviderError, text_of
from auditor.models.providers import SHORTEST_KEY, Access, ApiName, is_loopback

MAX_TOKENS = 4096
MAX_BYTES = 16 << 20
MAX_COMPLAINT = 400
APIS: dict[ApiName, Api] = {"completions": completions, "responses": responses, "messages": messages, "gemini": gemini}
_ABOUT_CAP = re.compile(r"max_(completion_|output_)?tokens|maxOutputTokens")
_ABOUT_HISTORY = re.compile(r"reasoning|thinking|signature|encrypted|extra_content|call[ _.]?id", re.I)
_STREAM_ONLY = re.compile(r"only supports? stream|stream\W+must be (set to )?true", re.I)
_WANTS_RESPONSES = re.compile(r"v1/responses|Responses API")


class ServerModel:
    def __init__(self, name: str, access: Access | str, timeout: float, socket: str | None = None) -> None:
        """A plain address is that of a server which needs no key."""
        access = self._access = Access(access) if isinstance(access, str) else access
        url, provider = httpx.URL(access.address), access.provider
        self._name, self._timeout, self._routes = name, timeout, access.routes
        server = provider.name if provider else "the model server"
        self._where = "the local model" if socket else f"{server} at {url.netloc.decode()}"
        self._refused = frozenset(provider.refused_keywords if provider else ())
        self._cap: int | None = MAX_TOKENS
        self._quirks: frozenset[str] = frozenset()
        # A proxy in the environment is for the way out, not for this machine.
        direct = socket or is_loopback(url.host)
        self.client = httpx.Client(
            base_url=url.copy_with(query=None, path="/"),
            params=url.params,
            headers={**(provider.headers if provider else {}), **access.secret_headers},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            transport=httpx.HTTPTransport(uds=socket) if direct else None,
        )

    def complete(self, request: Json) -> Json:
        # Sessions share this object, so what was sent is remembered here, and not read from it again.
        routes, quirks, cap = self._routes, self._quirks, self._cap
        ours = cap is not None and "max_tokens" not in request
        for path, api in routes:
            response = self._post(path, api, self._body(request, api, quirks, request.get("max_tokens", cap)))
            answer = _json(response)
            if not _is_astray(response, answer, api):
                break
        if response.is_success and (reply := _as_reply(api, answer)):
            self._routes = [(path, api)]
            # Our cap must cost the model nothing, and reasoning may use it up.
            if ours and _thought_too_long(reply):
                self._cap = None
                raise ProviderError("reasoning used up the cap on a reply, now lifted", 200, usage=reply.get("usage"))
            return reply
        refusal = refusals.understand(
            response.status_code, answer, response.text, response.headers.get("retry-after", "")
        )
        if self._learn(refusal, path, api, quirks, ours):
            return self.complete(request)
        said = self._without_keys(refusal.said)[:MAX_COMPLAINT]
        if refusal.context_full:
            raise ContextFull(said)
        history = request["messages"]
        if refusal.status in (400, 422) and _ABOUT_HISTORY.search(said) and any(NATIVE in each for each in history):
            return self.complete(request | {"messages": [_without(each, NATIVE) for each in history]})
        what = "with no chat completion" if response.is_success else str(response.status_code)
        raise ProviderError(f"{self._where} answered {what}: {said}", refusal.status, refusal.retry_after)

    def _learn(self, refusal: refusals.Refusal, path: str, api: ApiName, quirks: frozenset[str], capped: bool) -> bool:
        """Whether there is another way to ask. Each is tried once."""
        said, bad = refusal.said, refusal.status in (400, 404, 422)
        signs = {
            "newer limit": api == "completions" and "max_completion_tokens" in said and not refusal.context_full,
            "stream": api == "completions" and _STREAM_ONLY.search(said),
            "no reasoning": api == "responses" and "encrypted content is not supported" in said.lower(),
        }
        if bad and api == "completions" and _WANTS_RESPONSES.search(said):
            self._routes = [(path, "responses")]
        elif bad and (found := {quirk for quirk, seen in signs.items() if seen} - quirks):
            self._quirks |= found
        elif capped and refusal.status not in (402, 429) and (refusal.context_full or _ABOUT_CAP.search(said)):
            self._cap = None  # some servers take it out of the window
        else:
            return False
        return True

    def _body(self, request: Json, api: ApiName, quirks: Collection[str], cap: int | None) -> Json:
        history = _as_the_server_knows(request["messages"], api, own_ids=self._access.provider is not None)
        chat = _without(request, "max_tokens") | {"messages": history}
        if self._refused and chat.get("tools"):
            chat["tools"] = _without_keywords(chat["tools"], self._refused)
        body = APIS[api].request(chat, self._name, cap)
        if api == "completions" and "newer limit" in quirks and cap:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if api == "completions" and "stream" in quirks:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return _without(body, "include") if "no reasoning" in quirks else body

    def _post(self, root: str, api: ApiName, body: Json) -> httpx.Response:
        """httpx times each read alone, which a server that only sends keep-alives would never exceed."""
        deadline, received = time.monotonic() + self._timeout, bytearray()
        path, headers = f"{root}/{APIS[api].path(self._name)}".lstrip("/"), APIS[api].headers(self._access.key)
        headers["Content-Type"] = "application/json"
        try:
            with self.client.stream("POST", path, content=json.dumps(body), headers=headers) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if len(received) > MAX_BYTES:
                        raise httpx.ReadError(f"its reply is larger than {MAX_BYTES >> 20} MB")
        except httpx.TimeoutException as error:
            raise ProviderError(f"no whole answer from {self._where} in time. --timeout allows more") from error
        except httpx.HTTPError as error:
            cause = self._without_keys(str(error)) or type(error).__name__
            raise ProviderError(f"no answer from {self._where}: {cause}") from error
        kept = {name: value for name, value in response.headers.items() if name == "retry-after"}
        return httpx.Response(response.status_code, headers=kept, content=bytes(received))

    def _without_keys(self, text: str) -> str:
        """Some servers quote the key that they refuse."""
        for secret in self._access.secrets:
            text = text.replace(secret, "***") if len(secret) >= SHORTEST_KEY else text
        return text

    def close(self) -> None:
        self.client.close()


def _json(response: httpx.Response) -> Json:
    with contextlib.suppress(*MALFORMED, RecursionError):
        if re.match(r"\s*(data:|event:|:)", response.text):
            return completions.assembled(response.text)
        answer = response.json()
        return dict(answer[0] if isinstance(answer, list) else answer)  # Google may wrap an error in a list
    return {}


def _is_astray(response: httpx.Response, answer: Json, api: ApiName) -> bool:
    """Whether the server has no such path, as opposed to no such model, or answers in another API."""
    if response.is_success:
        return api != "completions" and _as_reply("completions", answer) is not None
    about_model = re.search(r"(?<!/)\bmodel", response.text, re.IGNORECASE)
    return response.status_code in (404, 405, 501) and not about_model


def _as_reply(api: ApiName, answer: Json) -> Json | None:
    with contextlib.suppress(*MALFORMED):
        reply = APIS[api].reply(answer)
        message = reply["choices"][0]["message"]
        ids = [call.get("id") for call in message.get("tool_calls") or []]
        message[NATIVE] = {"api": api, "ids": ids, "body": message[NATIVE]}
        text_of(message)
        return reply
    return None


def _as_the_server_knows(history: Sequence[Json], api: ApiName, own_ids: bool) -> list[Json]:
    """A provider may read meaning into its ids. Others' can be missing, repeated, or refused by their own template."""
    theirs: dict[str, str] = {}
    restored = []
    for message in history:
        native, message = message.get(NATIVE), _without(message, NATIVE)
        if native and native["api"] == api:
            message[NATIVE] = native["body"]
            for call, id in zip(message.get("tool_calls") or [], native["ids"], strict=True):
                usable = api != "completions" or (own_ids and id not in theirs.values())
                if usable and id and isinstance(id, str):
                    theirs[call["id"]] = id
        if calls := message.get("tool_calls"):
            message["tool_calls"] = [call | {"id": theirs.get(call["id"], call["id"])} for call in calls]
        if message.get("tool_call_id") in theirs:
            message["tool_call_id"] = theirs[message["tool_call_id"]]
        restored.append(message)
    return restored


def _without(fields: Json, name: str) -> Json:
    return {key: value for key, value in fields.items() if key != name}


def _without_keywords(schema: object, refused: Collection[str], of_names: bool = False) -> object:
    """`of_names` says that the keys are the names of arguments, and no keywords."""
    if isinstance(schema, list):
        return [_without_keywords(each, refused) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_keywords(value, refused, key == "properties" and not of_names)
        for key, value in schema.items()
        if of_names or key not in refused
    }


def _thought_too_long(reply: Json) -> bool:
    choice = reply["choices"][0]
    message, native = choice["message"], choice["message"][NATIVE]["body"]
    if choice.get("finish_reason") != "length":
        return False
    match reply.get("usage"):
        case {"completion_tokens_details": {"reasoning_tokens": int(count)}} if count:
            return True
    thought = (
        any(native["message"].values()) if isinstance(native, dict) else any("thinking" in piece for piece in native)
    )
    return thought or not (text_of(message) or message.get("tool_calls"))
